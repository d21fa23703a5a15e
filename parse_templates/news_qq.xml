<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- A plain download may hold the article only as data, which a script then shows. -->
  <template module="news_qq_topic" trim="true">
    <json regex="window\.DATA\s*=">css:script</json>
    <title>css:div.content-article > h1, div.LEFT > h1</title>
    <title>json:title</title>
    <published>css:p.media-meta</published>
    <published>json:pubtime</published>
    <author>css:p.media-name</author>
    <author>json:media</author>
    <text>css:div.article-content-wrap</text>
    <text html="true">json:originContent.text</text>
    <text drop="css:h1, div#Status, div.videoPlayerWrap">css:div.content-article</text>
    <follow module="news_qq_reply" url="https://i.news.qq.com/getQQNewsComment?apptype=web&amp;article_id={thread}&amp;reqNum=20&amp;transparam="/>
  </template>

  <!-- 2009 to 2019. Their comments were on coral.qq.com, which the site no longer uses. -->
  <template module="news_qq_old_topic" trim="true">
    <title>css:div.hd > h1, div#ArticleTit</title>
    <board>css:span.a_catalog</board>
    <published>css:span.a_time, span.pubTime, div#ArtFrom</published>
    <source>css:span.a_source, span.where</source>
    <text drop="css:table#modle, div.rv-root-v2">css:div#Cnt-Main-Article-QQ, div#ArticleCnt</text>
  </template>

  <!-- Each entry is a group that starts with the comment itself. -->
  <template module="news_qq_reply">
    <posts select="json:comments.new[*][0]" kind="reply">
      <post_id>json:reply_id</post_id>
      <author>json:nick</author>
      <published>json:pub_time</published>
      <like_count>json:agree_count</like_count>
      <text>json:reply_content</text>
    </posts>
    <next param="transparam" while="json:bnext">json:transparam</next>
  </template>

  <template module="news_qq_front">
    <follow role="list" module="news_qq_rows" url="https://i.news.qq.com/web_feed/getPCList"
            body='{"base_req": {"from": "pc"}, "forward": "2", "flush_num": 1, "channel_id": "news_news_top", "item_count": 20}'/>
    <follow role="list" module="news_qq_rows" url="https://i.news.qq.com/web_feed/getPCList"
            body='{"base_req": {"from": "pc"}, "forward": "2", "flush_num": 1, "channel_id": "news_news_world", "item_count": 20}'/>
    <follow role="list" module="news_qq_rows" url="https://i.news.qq.com/web_feed/getPCList"
            body='{"base_req": {"from": "pc"}, "forward": "2", "flush_num": 1, "channel_id": "news_news_finance", "item_count": 20}'/>
    <follow role="list" module="news_qq_rows" url="https://i.news.qq.com/web_feed/getPCList"
            body='{"base_req": {"from": "pc"}, "forward": "2", "flush_num": 1, "channel_id": "news_news_tech", "item_count": 20}'/>
  </template>

  <template module="news_qq_channel">
    <follow role="list" module="news_qq_rows" url="https://i.news.qq.com/web_feed/getPCList"
            body='{"base_req": {"from": "pc"}, "forward": "2", "flush_num": 1, "channel_id": "news_news_{channel}", "item_count": 20}'/>
  </template>

  <!-- An entry with sub_item is a box of articles, and has no page of its own. -->
  <template module="news_qq_rows">
    <rows select="json:map(&amp;(sub_item || [@]), data || `[]`)[]">
      <link url="https://news.qq.com/rain/a/{id}"/>
      <title>json:title</title>
      <published>json:publish_time</published>
    </rows>
    <next param="flush_num"/>
  </template>
</templates>
