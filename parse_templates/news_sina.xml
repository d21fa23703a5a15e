<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="news_sina_topic" trim="true">
    <title>css:h1.main-title, h1#artibodyTitle, h1#main_title</title>
    <board>(//div[has-class('channel-path')]/a)[last()]</board>
    <published>css:div.date-source span.date, span.time-source, span#pub_date</published>
    <source>css:div.date-source .source, span#media_name</source>
    <source regex="\d:\d\d\s*(\S+)">css:span.time-source</source>
    <text drop="css:p.show_author, p.article-editor, div.video-2017, div.wap_special, div.ct_hqimg, div.tech-quotation, div.artical-player-wrap, a[href*=waptuiguang], div[data-sudaclick]">css:div#artibody, div#article</text>
    <follow module="news_sina_reply" url="https://comment5.news.sina.com.cn/page/info?format=json&amp;channel={channel}&amp;newsid={id}&amp;page=1&amp;page_size=50">
      <value name="channel" regex="^(\w+):">css:meta[name=comment]::attr(content)</value>
      <value name="channel" regex="comment_channel:(\w+)">css:meta[name=sudameta]::attr(content)</value>
      <value name="id" regex="^\w+:([\w-]+)">css:meta[name=comment]::attr(content)</value>
      <value name="id" regex="comment_id:([\w-]+)">css:meta[name=sudameta]::attr(content)</value>
    </follow>
  </template>

  <!-- The mobile site -->
  <template module="news_sina_topic" trim="true">
    <title>css:h1.art_tit_h1</title>
    <published>css:article.art_box time</published>
    <published>css:meta[property='article:published_time']::attr(content)</published>
    <source>css:h2.weibo_user</source>
    <text>css:section.art_content</text>
  </template>

  <template module="news_sina_reply">
    <posts select="json:result.cmntlist" kind="reply">
      <post_id>json:mid</post_id>
      <author>json:nick</author>
      <published>json:time</published>
      <like_count>json:agree</like_count>
      <text>json:content</text>
    </posts>
    <next param="page"/>
  </template>

  <!-- The rolling news of all channels -->
  <template module="news_sina_front">
    <follow role="list" module="news_sina_rows" url="https://feed.mix.sina.com.cn/api/roll/get?pageid=153&amp;lid=2509&amp;k=&amp;num=50&amp;page=1"/>
  </template>

  <template module="news_sina_rows">
    <rows select="json:result.data">
      <link>json:url</link>
      <title>json:title</title>
      <published>json:intime</published>
    </rows>
    <next param="page"/>
  </template>
</templates>
