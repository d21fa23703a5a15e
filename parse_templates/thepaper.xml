<?xml version="1.0" encoding="UTF-8"?>
<templates>
  <template module="thepaper_topic" trim="true">
    <json>css:script#__NEXT_DATA__</json>
    <title>json:props.pageProps.detailData.contentDetail.name</title>
    <author>json:props.pageProps.detailData.contentDetail.author</author>
    <published>json:props.pageProps.detailData.contentDetail.pubTime</published>
    <text html="true">json:props.pageProps.detailData.contentDetail.content</text>
    <follow module="thepaper_reply" url="https://api.thepaper.cn/comment/news/comment/talkList"
            body='{"contId": "{thread}", "contType": 1, "commentSort": 2, "pageSize": 20, "pageNum": 1}'/>
  </template>

  <template module="thepaper_reply">
    <posts select="json:data.list" kind="reply">
      <post_id>json:commentId</post_id>
      <author>json:userInfo.sname || userName</author>
      <published>json:originCreateTime || createTime</published>
      <like_count>json:praiseTimes</like_count>
      <text>json:content</text>
    </posts>
    <next param="pageNum" while="json:data.hasNext"/>
  </template>

  <!-- 时事, 国际 and 财经 -->
  <template module="thepaper_front">
    <follow role="list" module="thepaper_rows" url="https://api.thepaper.cn/contentapi/nodeCont/getByChannelId" body='{"channelId": "25950", "pageSize": 20}'/>
    <follow role="list" module="thepaper_rows" url="https://api.thepaper.cn/contentapi/nodeCont/getByChannelId" body='{"channelId": "122908", "pageSize": 20}'/>
    <follow role="list" module="thepaper_rows" url="https://api.thepaper.cn/contentapi/nodeCont/getByChannelId" body='{"channelId": "25951", "pageSize": 20}'/>
  </template>

  <template module="thepaper_channel">
    <follow role="list" module="thepaper_rows" url="https://api.thepaper.cn/contentapi/nodeCont/getByChannelId" body='{"channelId": "{channel}", "pageSize": 20}'/>
  </template>

  <template module="thepaper_column">
    <follow role="list" module="thepaper_rows" url="https://api.thepaper.cn/contentapi/nodeCont/getByNodeIdPortal" body='{"nodeId": "{column}", "pageSize": 20}'/>
  </template>

  <template module="thepaper_rows">
    <rows select="json:data.list">
      <link url="https://www.thepaper.cn/newsDetail_forward_{contId}"/>
      <title>json:name</title>
      <published>json:pubTimeLong</published>
    </rows>
    <next param="startTime" while="json:data.hasNext">json:data.startTime</next>
  </template>
</templates>
