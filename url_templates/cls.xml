<?xml version="1.0" encoding="UTF-8"?>
<site name="cls" kind="news" title="财联社" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.cls.cn/telegraph</start>
  <host>cls.cn</host>

  <url module="cls_topic">/detail/{thread:\d+}</url>
  <url role="list" module="cls_front" series="front">/(telegraph)?</url>

  <example module="cls_topic" thread="1674321">https://www.cls.cn/detail/1674321</example>
  <example role="list" same-as="https://www.cls.cn/">https://www.cls.cn/telegraph</example>
  <example fetched="false">https://www.cls.cn/depth?id=1000</example>
</site>
