{% set office = "application/vnd.openxmlformats-officedocument" %}
<Types xmlns="{{ OOXML }}/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
  <Default Extension="xml" ContentType="application/xml"/>
  <Default Extension="xlsx" ContentType="{{ office }}.spreadsheetml.sheet"/>
  <Override PartName="/word/document.xml" ContentType="{{ office }}.wordprocessingml.document.main+xml"/>
  {% for part in parts %}
  <Override PartName="/word/{{ part }}.xml" ContentType="{{ office }}.wordprocessingml.{{ part }}+xml"/>
  {% endfor %}
  {% for chart in charts %}
  <Override PartName="/word/{{ chart }}" ContentType="{{ office }}.drawingml.chart+xml"/>
  {% endfor %}
</Types>
