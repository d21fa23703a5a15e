<?xml version="1.0" encoding="UTF-8"?>
<site name="caixin" kind="news" title="财新网" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.caixin.com/</start>
  <host>caixin.com</host>
  <host>*.caixin.com</host>

  <skip>//(?:fm|video|datanews|photos)\.caixin\.com/</skip>
  <url module="caixin_topic">\d{4}-\d\d-\d\d/{thread:\d+}\.html</url>
  <url role="list" module="caixin_front">https?://www\.caixin\.com/</url>
  <url role="list" follow="start">/([a-z]\w*/)?</url>

  <example module="caixin_topic" thread="102195432" same-as="https://www.caixin.com/2024-05-13/102195432.html">https://china.caixin.com/2024-05-13/102195432.html</example>
  <example role="list">https://finance.caixin.com/</example>
  <example fetched="false">https://video.caixin.com/2024-05-13/102195433.html</example>
</site>
