<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- Of an article for subscribers, the page holds only the opening. -->
  <template module="caixin_topic" trim="true">
    <title>css:h1</title>
    <published>css:#pubtime_baidu</published>
    <text>css:#Main_Content_Val</text>
  </template>

  <template module="caixin_front">
    <follow role="list" module="caixin_rows" url="https://gateway.caixin.com/api/dataplatform/scroll/index?page=1&amp;size=20&amp;date=&amp;channel=0"/>
  </template>

  <template module="caixin_rows">
    <rows select="json:data.articleList">
      <link>json:url</link>
      <title>json:title</title>
      <published>json:time</published>
    </rows>
    <next param="page"/>
  </template>
</templates>
