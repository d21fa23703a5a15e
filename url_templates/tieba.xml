<?xml version="1.0" encoding="UTF-8"?>
<site name="tieba" kind="forum" title="百度贴吧" timezone="Asia/Shanghai"
      checked="4 saved threads of 2021 to 2024. For saved pages only: the live site needs signed calls and a login">
  <host>tieba.baidu.com</host>

  <skip>[?&amp;](?:see_lz=1|tab=(?!main)|cid=[1-9])</skip>
  <url module="tieba_topic" first-page="1" query="pn={page}?">/p/{thread:\d+}</url>
  <!-- A crawl keeps to the boards that it was given. Their pn counts threads, not pages. -->
  <url role="list" module="tieba_list" first-page="0" follow="series" query="kw={board:[^\s]+} pn={page}?">/f</url>

  <example module="tieba_topic" thread="8057560733" same-as="https://tieba.baidu.com/p/8057560733?pn=1&amp;fr=frs">https://tieba.baidu.com/p/8057560733</example>
  <example page="3">https://tieba.baidu.com/p/8057560733?pn=3</example>
  <example role="list" same-as="https://tieba.baidu.com/f?ie=utf-8&amp;kw=%E7%BD%91%E7%90%83&amp;pn=0">https://tieba.baidu.com/f?kw=网球</example>
  <example fetched="false">https://tieba.baidu.com/p/8057560733?see_lz=1</example>
  <example fetched="false">https://tieba.baidu.com/home/main?un=someone</example>
</site>
