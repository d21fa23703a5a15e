<?xml version="1.0" encoding="UTF-8"?>
<site name="yicai" kind="news" title="第一财经" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.yicai.com/</start>
  <host>yicai.com</host>

  <!-- The sources give no selector for the title, so articles are read with no template. -->
  <url>/news/{thread:\d+}\.html</url>
  <url role="list" module="yicai_front" series="front">/(news/?)?</url>
  <url role="list" module="yicai_channel" follow="start">/news/{channel:[a-z]\w*}/?</url>

  <example thread="102108123" same-as="https://m.yicai.com/news/102108123.html">https://www.yicai.com/news/102108123.html</example>
  <example module="yicai_channel">https://www.yicai.com/news/gushi/</example>
  <example fetched="false">https://www.yicai.com/vip/news/102108123.html</example>
</site>
