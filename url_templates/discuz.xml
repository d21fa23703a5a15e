<?xml version="1.0" encoding="UTF-8"?>
<site name="discuz" kind="forum" title="Discuz!"
      checked="a whole recorded X3.5 site and saved pages of three other sites; the rules for 6 and 7 are untested">
  <fingerprint regex="(?i)^Discuz!">css:meta[name=generator i]::attr(content)</fingerprint>
  <fingerprint>css:body#nv_forum, div#postlist td[id^=postmessage_], div#threadlist tbody[id^=normalthread_]</fingerprint>
  <base>css:base::attr(href)</base>
  <base regex="^(.*/)(?:forum\.php|forum-\d+-\d+\.html)">css:div#pt a::attr(href)</base>

  <!-- Views that show the same posts again, or only some of them. -->
  <skip>[?&amp;](?:action|authorid|ordertype|viewpid|do|stand|filter|orderby|archiveid|inajax|checkrush|from=album|mobile=(?!no))</skip>

  <url module="discuz_topic" first-page="1">/thread-{thread:\d+}-{page}(-\d+)?\.html?</url>
  <url module="discuz_topic" first-page="1" query="mod=viewthread tid={thread:\d+} page={page}? !authorid">/(forum\.php)?</url>
  <url module="discuz_topic" first-page="1" query="tid={thread:\d+} page={page}?">/viewthread\.php</url>
  <url role="list" module="discuz_list" first-page="1">/forum-{board:\w+}-{page}\.html?</url>
  <url role="list" module="discuz_list" first-page="1" query="mod=forumdisplay fid={board:\w+} page={page}?">/(forum\.php)?</url>
  <url role="list" module="discuz_list" first-page="1" query="fid={board:\d+} page={page}?">/forumdisplay\.php</url>
  <url role="list" module="discuz_list" follow="start" query="gid={group:\d+} !mod">/(forum\.php|index\.php)?</url>
  <url role="list" module="discuz_list" series="index" query="!mod">/(forum\.php|forum\.html)</url>
  <!-- The folder itself may show the portal, so it is not the same page as forum.php. -->
  <url role="list" module="discuz_list" series="home" query="!mod">/(index\.php|portal\.php)?</url>
  <url role="feed" follow="start" series="rss" query="mod=rss fid={board:\d+}?">/forum\.php</url>

  <example module="discuz_topic" thread="8" page="2">http://example.com/bbs/thread-8-2-1.html</example>
  <example same-as="http://example.com/bbs/thread-8-1-3.html">https://example.com/bbs/forum.php?tid=8&amp;extra=page%3D1&amp;mod=viewthread</example>
  <example same-as="http://example.com/bbs/thread-8-2-1.html">http://example.com/bbs/viewthread.php?tid=8&amp;page=2&amp;sid=Ab3xYz</example>
  <example role="list" same-as="http://example.com/bbs/forum-2-1.html">http://example.com/bbs/forum.php?mod=forumdisplay&amp;fid=2</example>
  <example role="list">http://example.com/bbs/forum.php</example>
  <example fetched="false">http://example.com/bbs/forum.php?mod=viewthread&amp;action=printable&amp;tid=8</example>
  <example fetched="false">http://example.com/bbs/forum.php?mod=viewthread&amp;tid=8&amp;page=1&amp;authorid=57</example>
  <example fetched="false">http://example.com/bbs/forum.php?mod=forumdisplay&amp;fid=2&amp;filter=heat&amp;orderby=heats</example>
  <example fetched="false">http://example.com/bbs/space-uid-57.html</example>
</site>
