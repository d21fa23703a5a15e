{# Sizes are in points. Word wants each element's children in the order of its schema. #}
{% macro style(name, size, before, after, colour="000000", bold=false, align="left", level=none, indent=0, ruled=false) %}
<w:style w:type="paragraph" w:styleId="{{ name|replace(' ', '') }}"{% if name == "Normal" %} w:default="1"{% endif %}>
  <w:name w:val="{{ name }}"/><w:qFormat/>
  <w:pPr>
    {% if level is not none %}<w:keepNext/>{% endif %}<w:widowControl/>
    {% if ruled %}<w:pBdr><w:bottom w:val="single" w:sz="18" w:space="8" w:color="B5121B"/></w:pBdr>{% endif %}
    <w:spacing w:before="{{ before * 20 }}" w:after="{{ after * 20 }}" w:line="{{ (size * 33)|int }}" w:lineRule="atLeast"/>
    <w:ind w:firstLine="{{ (indent * size * 20)|int }}"/><w:jc w:val="{{ align }}"/>
    {% if level is not none %}<w:outlineLvl w:val="{{ level }}"/>{% endif %}
  </w:pPr>
  <w:rPr>
    {% if bold %}<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:eastAsia="黑体"/><w:b/>{% endif %}
    <w:color w:val="{{ colour }}"/><w:sz w:val="{{ (size * 2)|int }}"/>
  </w:rPr>
</w:style>
{% endmacro %}
<w:styles xmlns:w="{{ OOXML }}/wordprocessingml/2006/main">
<w:docDefaults><w:rPrDefault><w:rPr>
  <w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:eastAsia="宋体"{% if words.numerals %} w:hint="eastAsia"{% endif %}/>
  <w:lang w:val="en-US" w:eastAsia="zh-CN"/>
</w:rPr></w:rPrDefault></w:docDefaults>
{{ style("Normal", 11, 0, 6) }}
{{ style("Body Text", 11, 0, 6, indent=2 if words.numerals else 0) }}
{{ style("Title", 28, 0, 6, "B5121B", bold=true, align="center") }}
{{ style("Subtitle", 11, 0, 14, "66727F", align="center", ruled=true) }}
{{ style("Heading 1", 15, 16, 6, bold=true, level=0) }}
{{ style("Heading 2", 12, 12, 4, bold=true, level=1) }}
{{ style("Column", 9.5, 2, 2, bold=true, align="center") }}
{{ style("Cell", 9.5, 2, 2) }}
{{ style("Centred", 9.5, 2, 2, align="center") }}
{{ style("Note", 9, 2, 3, "66727F") }}
</w:styles>
