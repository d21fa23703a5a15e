<?xml version="1.0" encoding="UTF-8"?>
<site name="huanqiu" kind="news" title="环球网" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.huanqiu.com/</start>
  <host>huanqiu.com</host>
  <host>*.huanqiu.com</host>

  <url module="huanqiu_topic">article/{thread:\w+}</url>
  <url role="list" module="huanqiu_list">https?://{channel:www|china|world|mil}\.huanqiu\.com/</url>

  <example module="huanqiu_topic" thread="4HlQabcDEFg" same-as="https://www.huanqiu.com/article/4HlQabcDEFg">https://world.huanqiu.com/article/4HlQabcDEFg</example>
  <example role="list">https://china.huanqiu.com/</example>
  <example fetched="false">https://v.huanqiu.com/</example>
</site>
