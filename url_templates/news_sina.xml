<?xml version="1.0" encoding="UTF-8"?>
<site name="news_sina" kind="news" title="新浪新闻" timezone="Asia/Shanghai"
      checked="15 saved articles of 2005 to 2024; the rolling list and comments are from public crawlers of 2026">
  <start>https://news.sina.com.cn/</start>
  <host>sina.com.cn</host>
  <host>news.sina.com.cn</host> <host>mil.news.sina.com.cn</host> <host>finance.sina.com.cn</host>
  <host>chanye.finance.sina.com.cn</host> <host>tech.sina.com.cn</host> <host>ent.sina.com.cn</host>
  <host>sports.sina.com.cn</host> <host>edu.sina.com.cn</host> <host>auto.sina.com.cn</host>
  <host>eladies.sina.com.cn</host> <host>fashion.sina.com.cn</host> <host>travel.sina.com.cn</host>
  <host>news.sina.cn</host> <host>finance.sina.cn</host> <host>tech.sina.cn</host>
  <host>ent.sina.cn</host> <host>sports.sina.cn</host> <host>mil.sina.cn</host>
  <host>edu.sina.cn</host>

  <!-- A document has one id on the desktop and the mobile site. -->
  <url module="news_sina_topic">(?:doc|detail)-i{thread:[a-z]{7}\d{7}}(?:\.d)?\.s?html</url>
  <!-- Up to 2006 every channel had a layout of its own, so those pages are read with no template. -->
  <url first-page="1">/(?:[\w-]+/)*{thread:200[0-6](?:-\d\d-\d\d|\d{4})/\d+}(_{page})?\.s?html</url>
  <url module="news_sina_topic" first-page="1">/(?:[\w-]+/)*{thread:(?:\d{4}-\d\d-\d\d|\d{8})/\d+}(_{page})?\.s?html</url>
  <url role="list" module="news_sina_front">https?://news\.sina\.com\.cn/{section:(?:roll/)?}</url>
  <url role="list" first-page="1">https?://{section:[\w.]+\.com\.cn/(?:[a-z][\w-]*/){0,2}}(index(_{page})?\.s?html?)?</url>
  <url role="list" follow="start">/</url>

  <example module="news_sina_topic" thread="nausehc2630922" same-as="https://news.sina.cn/2024-05-10/detail-inausehc2630922.d.html?from=wap">https://news.sina.com.cn/c/2024-05-10/doc-inausehc2630922.shtml</example>
  <example module="news_sina_topic">http://ent.sina.com.cn/y/2009-11-09/13482763123.shtml</example>
  <example thread="2005-03-21/244339">http://chanye.finance.sina.com.cn/sm/2005-03-21/244339.shtml</example>
  <example module="news_sina_front">https://news.sina.com.cn/</example>
  <example role="list">https://news.sina.com.cn/china/</example>
  <example fetched="false">https://finance.sina.com.cn/realstock/company/sh600000/nc.shtml</example>
</site>
