{# A4, laid out as Chinese reports are. Widths are in centimetres, of the 16 between the margins. #}
{% macro run(text, looks="") %}
<w:r><w:rPr>{{ looks|safe }}</w:rPr>{% for line in (text|string).split("\n") %}{% if not loop.first %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ line }}</w:t>{% endfor %}</w:r>
{% endmacro %}

{% macro link(hit, text, looks="") %}
{% set shown = run(text, '<w:color w:val="1F5FA8"/>' ~ looks) %}
{% if web_address(hit.url) %}<w:hyperlink r:id="{{ relate('hyperlink', web_address(hit.url)) }}">{{ shown }}</w:hyperlink>{% else %}{{ shown }}{% endif %}
{% endmacro %}

{% macro cite(hit) %}{{ link(hit, "[%d]" % wording.cite(hit), '<w:vertAlign w:val="superscript"/>') }}{% endmacro %}

{% macro p(style, text="", hit=none, keep=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if keep %}<w:keepNext/>{% endif %}</w:pPr>{{ run(text) }}{{ cite(hit) if hit else "" }}{{ caller() if caller is defined else "" }}</w:p>
{% endmacro %}

{% set chapters = namespace(count=0) %}
{% macro chapter(text) %}
{% set chapters.count = chapters.count + 1 %}
{% set numeral = words.numerals.split()[chapters.count - 1:]|first|default("") %}
{{ p("Heading1", (numeral ~ "、" if numeral else chapters.count ~ ". ") ~ text) }}
{% endmacro %}

{% macro table(columns) %}
<w:tbl>
  <w:tblPr><w:tblW w:w="9072" w:type="dxa"/><w:jc w:val="center"/><w:tblBorders>
    {% for side in ("top", "left", "bottom", "right", "insideH", "insideV") %}<w:{{ side }} w:val="single" w:sz="4" w:color="C5CCD4"/>{% endfor %}
  </w:tblBorders><w:tblLayout w:type="fixed"/>
  <w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>
  <w:tblGrid>{% for _, width in columns %}<w:gridCol w:w="{{ (width * 567)|int }}"/>{% endfor %}</w:tblGrid>
  <w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
  {% for heading, width in columns %}
    <w:tc><w:tcPr><w:tcW w:w="{{ (width * 567)|int }}" w:type="dxa"/><w:shd w:val="clear" w:fill="EEF1F5"/></w:tcPr>{{ p("Column", heading, keep=true) }}</w:tc>
  {% endfor %}
  </w:tr>
  {{ caller() }}
</w:tbl>
{% endmacro %}

{# A cell is a figure, or paragraphs that were made here. #}
{% macro row(cells, keep=false) %}
<w:tr><w:trPr><w:cantSplit/></w:trPr>
{% for cell in cells %}<w:tc><w:tcPr><w:vAlign w:val="center"/></w:tcPr>{{ cell if cell is escaped else p("Centred", cell, keep=keep) }}</w:tc>{% endfor %}
</w:tr>
{% endmacro %}

{% macro post(hit) %}
{% if hit.title.text %}{{ p("Cell", wording.headline(hit)) }}{% endif %}
{{ p("Note" if hit.title.text else "Cell", hit.snippet.text) }}
{{ p("Note", wording.site(hit.site) ~ " · " ~ wording.when(hit) ~ (" · " ~ words.removed if hit.gone_at else ""), hit) }}
{% endmacro %}

{% macro drawing(relation, height) %}
<w:p><w:r><w:drawing><wp:inline><wp:extent cx="5760000" cy="{{ (height * 360000)|int }}"/>
  <wp:docPr id="{{ relation[3:] }}" name="Chart {{ relation[3:] }}"/>
  <a:graphic><a:graphicData uri="{{ OOXML }}/drawingml/2006/chart"><c:chart r:id="{{ relation }}"/></a:graphicData></a:graphic>
</wp:inline></w:drawing></w:r></w:p>
{% endmacro %}

<w:document xmlns:w="{{ OOXML }}/wordprocessingml/2006/main" xmlns:wp="{{ OOXML }}/drawingml/2006/wordprocessingDrawing"
  xmlns:a="{{ OOXML }}/drawingml/2006/main" xmlns:c="{{ OOXML }}/drawingml/2006/chart" xmlns:r="{{ RELATIONS }}"><w:body>
{{ p("Title", wording.title()) }}
{{ p("Subtitle", (brief.story.label ~ "\n" if brief.story else "") ~ wording.period()) }}

{{ chapter(words.summary) }}
{% for sentences in wording.summary() %}
{% call p("BodyText") %}
  {% for sentence in sentences %}
  {{ run(sentence.text[:-1]) }}{% for hit in sentence.cites %}{{ cite(hit) }}{% endfor %}{{ run(sentence.text[-1] ~ ("" if words.numerals else " ")) }}
  {% endfor %}
{% endcall %}
{% endfor %}

{% if brief.picks %}{{ chapter(words.picks) }}{% endif %}
{% for pick, hit, item in brief.picks %}
{{ p("Heading2", loop.index ~ ". " ~ (pick.title or (item.event.label if item else wording.headline(hit))), hit) }}
{{ p("BodyText", hit.snippet.text) }}
{% if pick.comment %}{% call p("BodyText") %}{{ run(words.comment ~ words.colon, "<w:b/>") }}{{ run(pick.comment) }}{% endcall %}{% endif %}
{{ p("Note", wording.facts(item) if item else wording.site(hit.site) ~ " · " ~ wording.when(hit)) }}
{% endfor %}

{% for section in brief.sections if section.posts.total %}
{{ chapter(words.overview if brief.story or not section.name else section.name) }}
{% if section.risks %}
{{ p("Heading2", words.risks) }}
{% call table([(words.grade, 2), (words.content, 11.3), (words.reason, 2.7)]) %}
  {% for hit, risk in section.risks %}{{ row([words.grades[risk.grade], post(hit), wording.risk(risk, "\n")]) }}{% endfor %}
{% endcall %}
{% endif %}

{{ p("Heading2", words.volume) }}
{{ drawing(volume_chart(section.trend), 6) }}

{% if section.events %}
{{ p("Heading2", words.timeline if brief.story else words.stories) }}
{% call table([(words.time if brief.story else words.state, 2.5), (words.event, 8.1), (words.posts, 1.5), (words.negative, 2.3), (words.heat, 1.6)]) %}
  {% for item in section.events %}
  {% set event = item.event %}
  {{ row([wording.when(event.first)[:10] if brief.story else wording.state(item), p("Cell", event.label) + p("Note", wording.origin(item), event.first),
    event.size|number, event.negative|number, event.heat|number]) }}
  {% endfor %}
{% endcall %}
{% if section.events|length < section.events_in_all %}{{ p("Note", wording.say("more_events", total=section.events_in_all, listed=section.events|length)) }}{% endif %}
{% endif %}

{% for heading, counts in ((words.spread, section.sites), (words.outlets, section.outlets)) if counts|length > 1 %}
{{ p("Heading2", heading) }}
{{ drawing(ranking_chart(counts), 0.8 + 0.6 * counts|length) }}
{% endfor %}

{% if section.terms %}
{{ p("Heading2", words.terms) }}
{% call p("Normal") %}{% for term, count in section.terms.items() %}{{ run(term ~ " (" ~ count.total|number ~ ")" ~ ("" if loop.last else words.and)) }}{% endfor %}{% endcall %}
{% endif %}

{% if section.worst %}
{{ p("Heading2", words.worst) }}
{% call table([("#", 1), (words.content, 15)]) %}{% for hit in section.worst %}{{ row([loop.index, post(hit)]) }}{% endfor %}{% endcall %}
{% endif %}

{% if section.before %}
{{ p("Heading2", words.changes) }}
{% call table([("", 4), (words.now, 4), (words.previous, 4), (words.change, 4)]) %}
  {% for cells in wording.changes(section) %}{{ row(cells, keep=not loop.last) }}{% endfor %}
{% endcall %}
{% if section.faded %}
{% call p("Note", words.faded ~ words.colon) %}{% for story in section.faded %}{{ run("“" ~ story.label ~ "”") }}{{ cite(story.first) }}{% endfor %}{% endcall %}
{% endif %}
{% endif %}
{% endfor %}

{% for heading, text in wording.notes() %}
{{ chapter(heading) }}
{% for line in text.splitlines() if line %}{{ p("BodyText", line) }}{% endfor %}
{% endfor %}

{% if brief.alerts %}{{ chapter(words.alerts ~ " (" ~ brief.alerts|length ~ ")") }}{% endif %}
{% for alert, count in brief.alerts[:10] %}
{{ p("Cell", shown_time(alert.raised_at) ~ "  " ~ headline(alert, language), count.hits|first|default(none)) }}
{% endfor %}

{% if brief.outages %}{{ chapter(words.down) }}{{ p("Note", words.down_note) }}{% endif %}
{% for outage in brief.outages %}{{ p("Cell", outage.name ~ words.colon ~ wording.outage(outage)) }}{% endfor %}

{% if wording.cited %}{{ chapter(words.sources) }}{% endif %}
{% for number, hit in wording.cited.values() %}
{% call p("Note", "[%d] %s · %s · %s " % (number, wording.headline(hit), wording.site(hit.site), wording.when(hit))) %}{{ link(hit, web_address(hit.url) or "#%d" % hit.id) }}{% endcall %}
{% endfor %}
{{ p("Note", "\n" ~ wording.say("method", time=shown_time(now))) }}

<w:sectPr>
  <w:footerReference w:type="default" r:id="{{ relate('footer', 'footer.xml') }}"/><w:pgSz w:w="11906" w:h="16838"/>
  <w:pgMar w:top="1417" w:right="1417" w:bottom="1417" w:left="1417" w:header="720" w:footer="720" w:gutter="0"/>
</w:sectPr>
</w:body></w:document>
