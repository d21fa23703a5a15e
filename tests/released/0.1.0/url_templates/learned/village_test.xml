<site name="village_test" kind="forum">
  <start>http://village.test/</start>
  <host>village.test</host>

  <url role="list" series="board" first-page="1">/board/chat(?:/{page})?</url>
  <example role="list">http://village.test/board/chat/2</example>

  <url role="list" series="board2" first-page="1">/board/news(?:/{page})?</url>
  <example role="list">http://village.test/board/news/2</example>

  <url module="village_test_topic" query="page={page}?" first-page="1">/thread/{thread:\d+}(?:/page[-/]{page}/?)?</url>
  <example>http://village.test/thread/14</example>

  <url role="list" series="home">/</url>
  <example role="list">http://village.test/</example>
</site>
<!-- Saved by webie (cc9bb3521206). Once you edit this file, webie never writes over it. -->
