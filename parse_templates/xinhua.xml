<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <!-- A section names the file beside it that holds all its rows. -->
  <template module="xinhua_list" when="css:[data^='datasource:']">
    <follow role="list" module="xinhua_rows" url="./ds_{id}.json">
      <value name="id" regex="datasource:(\w+)">//*[contains(concat(@id, @class), 'list')]/@data</value>
      <value name="id" regex="datasource:(\w+)">//*[@datatype='ds']/@data</value>
    </follow>
  </template>

  <template module="xinhua_rows">
    <rows select="json:datasource">
      <link>json:publishUrl</link>
      <title html="true">json:title</title>
      <published>json:publishTime</published>
    </rows>
  </template>
</templates>
