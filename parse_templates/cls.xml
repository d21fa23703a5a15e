<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- A short telegram has no title. -->
  <template module="cls_topic">
    <json>css:script#__NEXT_DATA__</json>
    <title>json:props.pageProps.articleDetail | (title || brief)</title>
    <author>json:props.pageProps.articleDetail.author.name</author>
    <published>json:props.pageProps.articleDetail.ctime</published>
    <text html="true">json:props.pageProps.articleDetail.content</text>
  </template>

  <!-- The latest telegrams. Older ones, and the other lists, need signed calls. -->
  <template module="cls_front">
    <follow role="list" module="cls_rows" url="https://www.cls.cn/api/cache?app=CailianpressWeb&amp;name=telegraph&amp;os=web&amp;sv=8.7.9"/>
  </template>

  <template module="cls_rows">
    <rows select="json:data.roll_data[?is_ad != `1`]">
      <link url="/detail/{id}"/>
      <title>json:title || brief</title>
      <published>json:ctime</published>
    </rows>
  </template>
</templates>
