<?xml version="1.0" encoding="UTF-8"?>
<site name="thepaper" kind="news" title="澎湃新闻" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.thepaper.cn/</start>
  <host>thepaper.cn</host>

  <url module="thepaper_topic">(?:detail/|newsDetail_forward_){thread:\d+}</url>
  <url role="list" module="thepaper_front">/</url>
  <url role="list" module="thepaper_channel">/channel[_/]{channel:-?\d+}</url>
  <url role="list" module="thepaper_column" follow="start">/list[_/]{column:\d+}</url>

  <example module="thepaper_topic" thread="22123456" same-as="https://m.thepaper.cn/detail/22123456">https://www.thepaper.cn/newsDetail_forward_22123456</example>
  <example role="list" same-as="https://m.thepaper.cn/channel/25950">https://www.thepaper.cn/channel_25950</example>
  <example fetched="false">https://www.thepaper.cn/user_1</example>
</site>
