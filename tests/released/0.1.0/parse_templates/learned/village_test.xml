<templates>
  <template module="village_test_topic village_test_reply" fill="author">
    <title>css:h1</title>
    <board>((//div[has-class('crumbs')])[1]//a)[last()]</board>
    <posts select="css:div.post"
           topic-if="not(//a[@rel='prev'] or re:test(//title, '(第 ?|页 |[Pp]age |Seite )([2-9]|1\d)\d*( ?页|\b)'))">
      <author>css:a.name</author>
      <published>css:.time [title]::attr(title)</published>
      <published>css:.time</published>
      <quoted drop="css:cite, font:has(a[href*=pid])">css:div.content :is(blockquote, div[class*=quote i])</quoted>
      <text drop="css:[class*=signature i], [class*=edited i], [class*=lastedit i], img[src*=smil], img[src*=emoji]">css:div.content</text>
    </posts>
  </template>
</templates>
<!-- Saved by webie (c70730fe1cdb). Once you edit this file, webie never writes over it. -->
