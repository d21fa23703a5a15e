<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="news_sohu_topic" trim="true">
    <title drop="css:span.article-tag">css:div.text-title > h1</title>
    <title>css:h1</title>
    <published>css:#news-time</published>
    <source>css:meta[name=mediaid]::attr(content)</source>
    <source>css:#user-info h4</source>
    <text drop="css:#backsohucom, p[data-role=editor-name], p[data-role=original-title]">css:#mp-editor</text>
    <follow module="news_sohu_reply" url="https://uis.mp.sohu.com/wap/api/comments?pageSize=20&amp;type=2&amp;pageNo=1&amp;sourceId=mp_{thread}&amp;accountId={_account}"/>
  </template>

  <!-- 2009 -->
  <template module="news_sohu_old_topic" trim="true">
    <title>css:h1</title>
    <published>css:div.sourceTime</published>
    <source>css:#media_span</source>
    <text>css:#contentText</text>
  </template>

  <!-- The sources disagree on the key of a user's name. -->
  <template module="news_sohu_reply">
    <posts select="json:data.comments" kind="reply">
      <join name="writer" select="json:data.users" on="json:userId"/>
      <post_id>json:id || commentId</post_id>
      <author>json:(user || writer) | (userName || nickname || name)</author>
      <published>json:createTime</published>
      <like_count>json:likeCount</like_count>
      <text>json:content</text>
    </posts>
    <next param="pageNo"/>
  </template>

  <!-- The site's own pages get more rows from odin.sohu.com, whose calls are signed. These two sources are not. -->
  <template module="news_sohu_front">
    <follow role="list" module="news_sohu_rows" url="https://v2.sohu.com/public-api/feed?scene=CHANNEL&amp;sceneId=8&amp;page=1&amp;size=20"/>
  </template>

  <template module="news_sohu_rows">
    <rows select="json:[*]">
      <link url="https://www.sohu.com/a/{id}_{authorId}"/>
      <title>json:title</title>
      <published>json:publicTime</published>
    </rows>
    <next param="page"/>
  </template>

  <template module="news_sohu_account">
    <follow role="list" module="news_sohu_account_rows" url="https://v2.sohu.com/author-page-api/author-articles/pc/{id}?pNo=1&amp;size=20">
      <value name="id" regex="mkeyConst_mkey\W+(\d+)">css:script</value>
    </follow>
  </template>

  <template module="news_sohu_account_rows">
    <rows select="json:data.pcArticleVOS">
      <link regex="^https?://.+">json:link</link>
      <link url="https://{link}"/>
      <title>json:title</title>
      <published>json:publicTime</published>
    </rows>
    <next param="pNo"/>
  </template>
</templates>
