<site name="town" kind="forum" timezone="Asia/Shanghai">
  <host>town.test</host>
  <url role="list" series="index">/</url>
  <url role="list" module="town_list" first-page="1">/board/{board}(/{page})?</url>
  <url module="town_topic" first-page="1">/thread/{thread}(/{page})?</url>
  
</site>