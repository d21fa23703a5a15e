<?xml version="1.0" encoding="UTF-8"?>
<site name="wordpress" kind="blog" title="WordPress" checked="a whole recorded 6.1 site in the Twenty Twenty-One theme, and saved articles of 28 others">
  <fingerprint regex="(?i)^WordPress">css:meta[name=generator i]::attr(content)</fingerprint>
  <fingerprint>css:link[rel='https://api.w.org/']</fingerprint>
  <fingerprint>css:head:has(link[href*='/wp-content/']) ~ body:is(.home, .blog, .archive, .single)</fingerprint>
  <base regex="^(.*?/)(?:index\.php)?(?:/?wp-json/|\?rest_route=)">css:link[rel='https://api.w.org/']::attr(href)</base>
  <base regex="^(.*?/)(?:index\.php/)?(?:feed/?$|\?feed=)">css:link[rel=alternate][type*=rss]::attr(href)</base>
  <base regex="^(.*?/)wp-(?:content|includes)/">css:link[href*='/wp-']::attr(href)</base>

  <!-- A link to one comment may name, by number, the very page that the article's own URL shows. -->
  <skip>#(?:div-|li-)?comment-\d|[?&amp;](?:replytocom|s|share|like|like_comment|attachment_id|preview|print|amp|action|add-to-cart|orderby)(?:=|$)</skip>
  <skip>/(?:wp-(?:admin|content|includes|json)|cdn-cgi|search|attachment|go|goto)/|/(?:trackback|embed|amp|print)/?$|(?&lt;!/index)\.php(?:$|\?)</skip>

  <!-- Many themes do not announce it, and nothing else tells of a new comment on an old article. -->
  <feed>?feed=comments-rss2</feed>
  <url role="feed" follow="start" series="feed">/(index\.php/)?feed/?</url>
  <url role="feed" follow="start" series="feed" query="feed=rss2 !p !cat !tag !author !page_id">/(index\.php)?</url>
  <url role="feed" follow="start" series="comments">/(index\.php/)?comments/feed/?</url>
  <url role="feed" follow="start" series="comments" query="feed=comments-rss2">/(index\.php)?</url>
  <url role="feed" follow="start">/(wp-)?sitemap[\w-]*\.xml</url>

  <!-- Plain permalinks. An article's own URL shows its first or its last page of comments, as the site chooses. -->
  <url module="wordpress_reply" follow="series" query="p={thread:\d+} cpage={page} !feed">/(index\.php)?</url>
  <url module="wordpress_topic" follow="series" series="parts" query="p={thread:\d+} page={page} !feed">/(index\.php)?</url>
  <url module="wordpress_topic" query="p={thread:\d+} !feed">/(index\.php)?</url>
  <url role="list" module="wordpress_list" follow="fallback" first-page="1" query="cat={category} paged={page}? !feed">/(index\.php)?</url>
  <url role="list" module="wordpress_list" first-page="1" query="page_id={section} paged={page}? !feed">/(index\.php)?</url>
  <url role="list" module="wordpress_list" follow="series" first-page="1" query="tag={tag} paged={page}? !feed">/(index\.php)?</url>
  <url role="list" module="wordpress_list" follow="series" first-page="1" query="author={author} paged={page}? !feed">/(index\.php)?</url>
  <url role="list" module="wordpress_list" follow="series" first-page="1" query="m={date} paged={page}? !feed">/(index\.php)?</url>

  <!-- The front page's list names every article, so the archives are followed only where it has no pager. -->
  <url role="list" module="wordpress_list" series="home" first-page="1">/(index\.php)?\?query-(\d+-)?page={page}(&amp;cst=?)?</url>
  <url role="list" module="wordpress_list" series="home" first-page="1" query="paged={page}? !feed">/(index\.php/?)?(page/{page}/?)?(index\.html)?</url>
  <url role="list" module="wordpress_list" follow="fallback" first-page="1">/(index\.php/)?([\w-]+/)?category/{category:(?!(.*/)?feed/?$)[^?]+?}(/page/{page})?(/|/index\.html)?</url>
  <url role="list" module="wordpress_list" follow="series" first-page="1">/(index\.php/)?([\w-]+/)?{archive:(?:tag|author|type)/[^/]+}(/page/{page})?(/|/index\.html)?</url>
  <url role="list" module="wordpress_list" follow="series" first-page="1">/(index\.php/)?{date:(?:(?:archives/)?date/)?(?:19|20)\d\d(?:/\d\d){0,2}}(/page/{page})?(/|/index\.html)?</url>
  <url role="list" module="wordpress_list" first-page="1">/(index\.php/)?{section:[^?]+?}/page/{page}(/|/index\.html)?</url>

  <!-- Any other permalink. The page itself tells an article from a static page or an archive. -->
  <url module="wordpress_reply" follow="series">/(index\.php/)?{thread:[^?]+?}/comment-page-{page}/?</url>
  <url module="wordpress_topic" follow="series" series="parts">/(index\.php/)?{thread:[^?]*(?:[%-][^/?]*|/\d+|\.html)}/{page:[2-9]|1\d}/?</url>
  <url module="wordpress_topic" query="!feed">/(index\.php/)?{thread:(?!(.*/)?feed(/\w*)?/?$)(?:[^?]*/)?[^/?.]+(?:\.s?html?)?}/?</url>

  <example module="wordpress_topic" thread="2025/01/hello-world">http://example.com/bbs/2025/01/hello-world/</example>
  <example same-as="http://example.com/bbs/%E4%BD%A0%E5%A5%BD/">http://www.example.com/bbs/%e4%bd%a0%e5%a5%bd?utm_source=x</example>
  <example module="wordpress_topic" thread="archives/12">http://example.com/bbs/archives/12</example>
  <example module="wordpress_topic" thread="12.html">http://example.com/bbs/index.php/12.html</example>
  <example module="wordpress_topic" thread="12">http://example.com/bbs/?p=12</example>
  <example module="wordpress_topic" thread="2025/01/hello-world" page="2">http://example.com/bbs/2025/01/hello-world/2/</example>
  <example module="wordpress_reply" thread="2025/01/hello-world" page="1">http://example.com/bbs/2025/01/hello-world/comment-page-1/</example>
  <example module="wordpress_reply" thread="12" page="3">http://example.com/bbs/?p=12&amp;cpage=3</example>
  <example role="list" same-as="http://example.com/bbs/?paged=2">http://example.com/bbs/page/2/</example>
  <example role="list" page="3">http://example.com/bbs/category/news/local/page/3/</example>
  <example role="list">http://example.com/bbs/2025/01/</example>
  <example role="list" same-as="http://example.com/bbs/tag/cars/">http://example.com/bbs/articles/tag/cars</example>
  <example role="list" same-as="http://example.com/bbs/page/2/">http://example.com/bbs/page/2/index.html</example>
  <example role="feed">http://example.com/bbs/feed/</example>
  <example fetched="false">http://example.com/bbs/2025/01/hello-world/?replytocom=25</example>
  <example fetched="false">http://example.com/bbs/2025/01/hello-world/feed/</example>
  <example fetched="false">http://example.com/bbs/wp-login.php</example>
  <example fetched="false">http://example.com/bbs/wp-content/uploads/2025/01/a.jpg</example>
</site>
