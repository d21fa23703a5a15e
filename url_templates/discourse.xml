<?xml version="1.0" encoding="UTF-8"?>
<site name="discourse" kind="forum" title="Discourse" timezone="UTC"
      checked="2 saved topics of 1 site; they are in the form that Discourse serves to clients without scripts, and list pages are untested">
  <fingerprint regex="^Discourse\b">css:meta[name=generator]::attr(content)</fingerprint>
  <base regex="^(.*?/)(?:t/[^/]+/\d+|c/[^/]+|(?:latest|categories|top)(?:\?|$))">css:link[rel=canonical]::attr(href)</base>
  <base regex="^(.*?/)t/[^/]+/\d+">css:a.title::attr(href)</base>

  <skip>[?&amp;](?:order|ascending|filter|username_filters|tl|status)=</skip>
  <url module="discourse_topic" first-page="1" query="page={page}?">/t/((?!\d+/)[^/]+/)?{thread:\d+}/?</url>
  <!-- A list with a pager leads to all its topics. Other lists are followed only from a page with none, such as the front page. -->
  <url role="list" module="discourse_list" series="latest" first-page="0" query="page={page}?" follow="fallback">/latest</url>
  <url role="list" module="discourse_list" first-page="0" query="page={page}?" follow="fallback">/c/([^/]+/){1,3}{board:\d+}(/l/latest)?</url>
  <url role="list" module="discourse_list" series="home" follow="start">/(categories)?</url>
  <url role="feed" follow="start" series="rss">/latest\.rss</url>

  <example module="discourse_topic" thread="499760" page="2" same-as="http://example.com/bbs/t/499760?page=2">http://example.com/bbs/t/layers-on-realms/499760?page=2</example>
  <example role="list" page="1">http://example.com/bbs/latest?no_definitions=true&amp;page=1</example>
  <example role="list">http://example.com/bbs/c/classic/general/171</example>
  <example fetched="false">http://example.com/bbs/t/layers-on-realms/499760/17</example>
  <example fetched="false">http://example.com/bbs/u/someone</example>
</site>
