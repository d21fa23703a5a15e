<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- Newer pages keep the text in a script's string, with a code in place of each video. -->
  <template module="cctv_topic" trim="true">
    <title>css:.title_area h1</title>
    <published>css:.title_area .info, .title_area .info1</published>
    <text drop=".//p[contains(., 'htmlVideoCode')]">css:#content_area</text>
    <text html="true" regex="(?s)contentdate\s*=\s*'(.*)'" drop=".//p[contains(., 'htmlVideoCode')]">//script[contains(., 'var contentdate')]/text()</text>
  </template>

  <template module="cctv_front">
    <follow role="list" module="cctv_rows" url="/2019/07/gaiban/cmsdatainterface/page/news_1.jsonp"/>
  </template>

  <template module="cctv_section">
    <follow role="list" module="cctv_rows" url="/2019/07/gaiban/cmsdatainterface/page/{section}_1.jsonp"/>
  </template>

  <template module="cctv_rows">
    <rows select="json:data.list">
      <link>json:url</link>
      <title>json:title</title>
      <published>json:focus_date</published>
    </rows>
    <next regex="_(\d+)\.jsonp"/>
  </template>
</templates>
