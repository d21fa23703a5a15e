<?xml version="1.0" encoding="UTF-8"?>
<site name="cctv" kind="news" title="央视网" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://news.cctv.com/</start>
  <host>news.cctv.com</host>

  <url module="cctv_topic">/\d{4}/\d\d/\d\d/{thread:ARTI\w+}\.shtml</url>
  <url role="list" module="cctv_front" series="front">/(index\.shtml)?</url>
  <url role="list" module="cctv_section">/{section:china|world|society|law|ent|tech|life|edu}/?(index\.shtml)?</url>

  <example module="cctv_topic" thread="ARTIabcDEF0123456789240513">https://news.cctv.com/2024/05/13/ARTIabcDEF0123456789240513.shtml</example>
  <example role="list" same-as="https://news.cctv.com/china/index.shtml">https://news.cctv.com/china/</example>
  <example fetched="false">https://news.cctv.com/2024/05/13/VIDEabcDEF0123456789240513.shtml</example>
</site>
