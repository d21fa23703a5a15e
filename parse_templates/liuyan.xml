<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="liuyan_board">
    <follow role="list" module="liuyan_rows" url="/threads/queryThreadsList" body="fid={board}&amp;state=1&amp;lastItem=0"/>
  </template>

  <!-- An official answer moves last_post, so that the message is read again. -->
  <template module="liuyan_rows">
    <rows select="json:responseData">
      <link url="/threads/content?tid={tid}"/>
      <title>json:subject</title>
      <author>json:nickName</author>
      <published>json:dateline</published>
      <last_post>json:answerDateline || threadsCheckTime</last_post>
    </rows>
    <next param="lastItem">json:responseData[-1].tid</next>
  </template>
</templates>
