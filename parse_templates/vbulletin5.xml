<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="vbulletin5_topic vbulletin5_reply">
    <title>css:div.page-title-widget h1, div.conversation-title h1</title>
    <title>css:h1.main-title:not(.announcement-widget *)</title>
    <title>css:h2.b-post__title</title>
    <posts select="css:.b-post[data-node-id]">
      <post_id>@data-node-id</post_id>
      <author>css:.author a</author>
      <author>css:.author, .b-comment__author</author>
      <published>css:.b-post__timestamp time::attr(datetime)</published>
      <published>css:.b-post__timestamp</published>
      <floor regex="^#?(\d+)$">css:a.js-show-post-link</floor>
      <like_count>css:.votecount</like_count>
      <quoted drop="css:div.bbcode_postedby">css:.js-post__content-text div.bbcode_quote</quoted>
      <text>css:.js-post__content-text</text>
      <!-- A comment on a post. -->
      <text>css:[itemprop=commentText]</text>
    </posts>
  </template>
</templates>
