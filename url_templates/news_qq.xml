<?xml version="1.0" encoding="UTF-8"?>
<site name="news_qq" kind="news" title="腾讯新闻" timezone="Asia/Shanghai"
      checked="6 saved articles of 2009 to 2024; lists and comments are from public crawlers of 2026">
  <start>https://news.qq.com/</start>
  <host>qq.com</host>
  <host>news.qq.com</host> <host>new.qq.com</host> <host>view.inews.qq.com</host>
  <host>finance.qq.com</host> <host>stock.qq.com</host> <host>tech.qq.com</host>
  <host>ent.qq.com</host> <host>sports.qq.com</host> <host>auto.qq.com</host>
  <host>edu.qq.com</host> <host>mil.qq.com</host> <host>cul.qq.com</host>

  <url module="news_qq_topic">(?:rain/)?a/{thread:[A-Z]*\d{8}[0-9A-Z]{6,}}</url>
  <url module="news_qq_topic">(?:omn|cmsn)/\d{8}/{thread:[A-Z]*\d{8}[0-9A-Z]{6,}}\.html</url>
  <url module="news_qq_old_topic" first-page="0">/a/{thread:\d{8}/\d{6}}(_{page})?\.htm</url>
  <url role="list" module="news_qq_channel">/ch/{channel}/?</url>
  <url role="list" module="news_qq_front" series="front">/(index\.s?html?)?</url>
  <url role="list">/{section:[a-z]\w*}/</url>

  <example module="news_qq_topic" thread="20240513A00GCM00" same-as="https://view.inews.qq.com/a/20240513A00GCM00">https://new.qq.com/rain/a/20240513A00GCM00</example>
  <example module="news_qq_topic" same-as="https://news.qq.com/rain/a/20190907A0MZ8500">https://new.qq.com/omn/20190907/20190907A0MZ8500.html</example>
  <example module="news_qq_old_topic" thread="20091109/000321">http://ent.qq.com/a/20091109/000321.htm</example>
  <example role="list" module="news_qq_channel">https://new.qq.com/ch/finance/</example>
  <example fetched="false">https://v.qq.com/x/page/a0000000000.html</example>
</site>
