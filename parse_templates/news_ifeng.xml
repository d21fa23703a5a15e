<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- Class names end in a hash that changes with each build, so the page's own data is the steadier source. -->
  <template module="news_ifeng_topic" trim="true">
    <json regex="var allData\s*=">css:script</json>
    <title>json:docData.title</title>
    <title>css:h1</title>
    <board>(//div[contains(@class, 'breadcrumbs')]//a)[last()]</board>
    <published>json:docData.newsTime</published>
    <published>css:[class*=timeBref_], p[class^=time-], span[class^=index_date_]</published>
    <source>json:docData.source</source>
    <source>json:docData.fhhAccountDetail.weMediaName || docData.fhhAccountDetail.catename</source>
    <text html="true">json:docData.contentData.contentList[?type=='text'].data</text>
    <text>css:div[class^=index_text_], div[class^=main_content-] div[class^=text-]</text>
    <follow module="news_ifeng_reply" url="https://comment.ifeng.com/get.php?docUrl={document}&amp;format=json&amp;job=1&amp;p=1&amp;pageSize=50">
      <value name="document">json:docData.commentUrl</value>
    </follow>
  </template>

  <template module="news_ifeng_old_topic" trim="true">
    <title>css:h1#artical_topic</title>
    <title>css:h1</title>
    <board>(//div[has-class('theCurrent')]/a)[last()]</board>
    <published>css:[itemprop=datePublished], p.p_time</published>
    <source>css:p.p_time span.ss03</source>
    <text drop="css:span.ifengLogo">css:#main_content</text>
    <text drop="css:span.ifengLogo">css:#artical_real</text>
    <follow module="news_ifeng_reply" url="https://comment.ifeng.com/get.php?docUrl={url}&amp;format=json&amp;job=1&amp;p=1&amp;pageSize=50"/>
  </template>

  <template module="news_ifeng_reply">
    <posts select="json:comments" kind="reply">
      <post_id>json:comment_id</post_id>
      <author>json:uname</author>
      <published>json:create_time</published>
      <like_count>json:uptimes</like_count>
      <text html="true">json:comment_contents</text>
    </posts>
    <next param="p"/>
  </template>

  <template module="news_ifeng_list">
    <json regex="var allData\s*=">css:script</json>
    <rows select="json:[newsstream, hotNews1][]">
      <link>json:url</link>
      <title>json:title</title>
      <published>json:newsTime</published>
    </rows>
  </template>
</templates>
