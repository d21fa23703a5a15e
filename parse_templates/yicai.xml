<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="yicai_front">
    <follow role="list" module="yicai_rows" url="/api/ajax/getlatest?page=1&amp;pagesize=30"/>
  </template>

  <template module="yicai_channel">
    <follow role="list" module="yicai_rows" url="/api/ajax/getlistbycid?cid={id}&amp;page=1&amp;pagesize=30">
      <value name="id" regex="breadcrumb\s*=\s*JSON\.parse\('\[\[.*?\],\s*\[[^,]*,\s*(\d+)">css:script</value>
    </follow>
  </template>

  <!-- Rows with an AppID of 0 are for subscribers. -->
  <template module="yicai_rows">
    <rows select="json:[?AppID != `0`]">
      <link>json:url</link>
      <title>json:NewsTitle</title>
      <published>json:CreateDate</published>
    </rows>
    <next param="page"/>
  </template>
</templates>
