<templates>
  <template module="town_topic">
    <title>//h1</title>
    <board>//div[@class='crumbs']/a[last()]</board>
    <posts select="//div[@class='post']">
      <post_id regex="(\d+)">@id</post_id>
      <author>.//a[@class='name']</author>
      <published>.//span[@class='time']</published>
      <text>.//div[@class='content']</text>
    </posts>
  </template>
  <template module="town_list">
    <rows select="//tr[@class='row']">
      <link>.//a/@href</link>
      <reply_count>td[@class='replies']</reply_count>
      <last_post>td[@class='last']</last_post>
      <pinned>td[@class='pin']</pinned>
    </rows>
  </template>
</templates>