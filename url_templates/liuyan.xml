<?xml version="1.0" encoding="UTF-8"?>
<site name="liuyan" kind="forum" title="领导留言板" timezone="Asia/Shanghai"
      checked="public crawlers of 2026; no saved page">
  <host>liuyan.people.com.cn</host>

  <!-- A message's page is filled in by signed calls, so it is left to a browser, and read with no template. -->
  <url render="true" query="tid={thread:\d+}">/threads/content</url>
  <url role="list" module="liuyan_board" follow="start" query="fid={board:\d+}">/threads/list</url>

  <example thread="20512345">https://liuyan.people.com.cn/threads/content?tid=20512345</example>
  <example module="liuyan_board">https://liuyan.people.com.cn/threads/list?fid=539</example>
</site>
