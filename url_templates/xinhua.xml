<?xml version="1.0" encoding="UTF-8"?>
<site name="xinhua" kind="news" title="新华网" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <start>https://www.news.cn/</start>
  <host>news.cn</host>
  <host>xinhuanet.com</host>

  <!-- The sources give no selector for the title, so articles are read with no template. -->
  <url>\d{8}/{thread:[0-9a-f]{32}}/c\.html</url>
  <url first-page="1">\d{4}-\d\d/\d\d/c_{thread:\d+}(_{page})?\.htm</url>
  <url role="list" module="xinhua_list" series="front">/{section:(?:[a-z]\w*/){0,2}}(index\.html?)?</url>
  <url role="list" module="xinhua_list" follow="start">/{section:[a-z]\w*}\.html?</url>

  <example thread="1129414567" same-as="http://www.xinhuanet.com/politics/2023-03/05/c_1129414567.htm">https://www.news.cn/politics/2023-03/05/c_1129414567.htm</example>
  <example>https://www.news.cn/politics/20240513/0123456789abcdef0123456789abcdef/c.html</example>
  <example role="list">https://www.news.cn/politics/</example>
  <example role="list">https://www.news.cn/xhsxw.htm</example>
</site>
