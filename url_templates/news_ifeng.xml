<?xml version="1.0" encoding="UTF-8"?>
<site name="news_ifeng" kind="news" title="凤凰网" timezone="Asia/Shanghai"
      checked="7 saved articles of 2019 to 2024; lists are from public crawlers of 2026, and comments from older ones">
  <start>https://news.ifeng.com/</start>
  <host>ifeng.com</host>
  <host>*.ifeng.com</host>

  <url module="news_ifeng_topic">c/(?:s/)?{thread:\w{11}}</url>
  <url module="news_ifeng_old_topic" first-page="0">/a/\d{8}/{thread:\d+}_{page}\.shtml</url>
  <url first-page="0">/(?:\w+/)*detail_\d{4}_\d\d/\d\d/{thread:\d+}_{page}\.shtml</url>
  <!-- There are hosts for every city and product, so only the main channels are walked unasked. -->
  <url role="list" module="news_ifeng_list">https?://{channel:www|news|finance|tech|ent|sports|mil|pl|culture|history}\.ifeng\.com/({section:[a-z]\w*}/)?</url>
  <url role="list" module="news_ifeng_list" follow="start">/shanklist/{board}/?</url>
  <url role="list" module="news_ifeng_list" follow="start">/([a-z][\w-]*/){0,2}(index\.shtml)?</url>

  <example module="news_ifeng_topic" thread="8Wda7wwUnuC" same-as="https://ishare.ifeng.com/c/s/8Wda7wwUnuC">https://news.ifeng.com/c/8Wda7wwUnuC</example>
  <example module="news_ifeng_old_topic" thread="14526474" page="0">http://nb.ifeng.com/a/20200911/14526474_0.shtml</example>
  <example role="list">https://finance.ifeng.com/</example>
  <example role="list">http://nb.ifeng.com/</example>
  <example role="list">https://news.ifeng.com/shanklist/3-305565-</example>
  <example fetched="false">https://gentie.ifeng.com/c/comment/8Wda7wwUnuC/view</example>
</site>
