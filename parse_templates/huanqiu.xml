<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="huanqiu_topic" trim="true">
    <title>css:textarea.article-title::text</title>
    <published>css:textarea.article-time::text</published>
    <text html="true">css:textarea.article-content::text</text>
  </template>

  <!-- A channel's sections are named by the ids that its /api/channel_pc lists. -->
  <template module="huanqiu_list" host="huanqiu.com china.huanqiu.com">
    <follow role="list" module="huanqiu_rows" url="https://china.huanqiu.com/api/list?node=%22/e3pmh1nnq/e3pmh1obd%22,%22/e3pmh1nnq/e3pn61c2g%22,%22/e3pmh1nnq/e3pn6eiep%22,%22/e3pmh1nnq/e3pra70uk%22,%22/e3pmh1nnq/e5anm31jb%22,%22/e3pmh1nnq/e7tl4e309%22&amp;offset=0&amp;limit=24"/>
  </template>

  <template module="huanqiu_list" host="huanqiu.com world.huanqiu.com">
    <follow role="list" module="huanqiu_rows" url="https://world.huanqiu.com/api/list?node=%22/e3pmh22ph/e3pmh2398%22,%22/e3pmh22ph/e3pmh26vv%22,%22/e3pmh22ph/e3pn6efsl%22,%22/e3pmh22ph/efp8fqe21%22&amp;offset=0&amp;limit=24"/>
  </template>

  <template module="huanqiu_list" host="huanqiu.com mil.huanqiu.com">
    <follow role="list" module="huanqiu_rows" url="https://mil.huanqiu.com/api/list2?node=/e3pmh1dm8/e3pmt7hva&amp;offset=0&amp;limit=24"/>
  </template>

  <template module="huanqiu_rows">
    <rows select="json:list">
      <link url="/article/{aid}"/>
      <title>json:title</title>
      <published>json:ctime</published>
    </rows>
    <next param="offset" step="24"/>
  </template>
</templates>
