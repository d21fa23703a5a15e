<?xml version="1.0" encoding="UTF-8"?>
<site name="news_sohu" kind="news" title="搜狐新闻" timezone="Asia/Shanghai"
      checked="10 saved articles of 2003 to 2024; comments and accounts' lists are from public crawlers of 2026, and the news feed from older ones">
  <start>https://news.sohu.com/</start>
  <host>sohu.com</host>
  <host>news.sohu.com</host> <host>business.sohu.com</host> <host>money.sohu.com</host>
  <host>stock.sohu.com</host> <host>it.sohu.com</host> <host>sports.sohu.com</host>
  <host>yule.sohu.com</host> <host>auto.sohu.com</host> <host>learning.sohu.com</host>
  <host>health.sohu.com</host> <host>travel.sohu.com</host> <host>mil.sohu.com</host>
  <host>history.sohu.com</host> <host>cul.sohu.com</host> <host>women.sohu.com</host>
  <host>fashion.sohu.com</host> <host>star.sohu.com</host> <host>mp.sohu.com</host>

  <skip>//mp\.sohu\.com/(?!profile\?)</skip>
  <url module="news_sohu_topic">a/{thread:\d+}_{_account:\d+}/?</url>
  <!-- Up to 2006 every channel had a layout of its own, so those pages are read with no template. -->
  <url first-page="0">200[0-6]\d{4}/n{thread:\d+}(_{page})?\.shtml</url>
  <url module="news_sohu_old_topic" first-page="0">\d{8}/n{thread:\d+}(_{page})?\.shtml</url>
  <url role="list" module="news_sohu_account" follow="start" query="xpt={account:[^\s]+}">/profile</url>
  <url role="list" module="news_sohu_front" series="front">https?://news\.sohu\.com/</url>
  <url role="list" series="section" first-page="1">/{section:(?:[a-z][\w-]*/){0,2}}(index(_{page})?\.s?html?)?</url>

  <example module="news_sohu_topic" thread="778336904" same-as="https://m.sohu.com/a/778336904_120702/?scm=1102">https://www.sohu.com/a/778336904_120702</example>
  <example module="news_sohu_old_topic" thread="268071234" page="0">http://yule.sohu.com/20091109/n268071234.shtml</example>
  <example page="1">http://business.sohu.com/20050311/n224643115_1.shtml</example>
  <example role="list" module="news_sohu_front">https://news.sohu.com/</example>
  <example module="news_sohu_account">https://mp.sohu.com/profile?xpt=YWJj</example>
  <example fetched="false">https://mp.sohu.com/</example>
</site>
