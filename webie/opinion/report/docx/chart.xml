{# Every flag is spelt out, since Word and LibreOffice give an absent one different defaults. #}
{% macro font(rotation) %}
<c:txPr><a:bodyPr rot="{{ rotation * 60000 }}" vert="horz"/><a:p><a:pPr><a:defRPr sz="900">{{ fill("#555555") }}</a:defRPr></a:pPr></a:p></c:txPr>
{% endmacro %}
{% macro fill(colour) %}<a:solidFill><a:srgbClr val="{{ colour[1:]|upper }}"/></a:solidFill>{% endmacro %}
{% macro rule() %}<c:spPr><a:ln w="6350">{{ fill("#dde1e6") }}</a:ln></c:spPr>{% endmacro %}
{% macro cells(kind, column, first, values) %}
<c:{{ kind }}Ref><c:f>rows!${{ column }}${{ first }}:${{ column }}${{ first + values|length - 1 }}</c:f>
  <c:{{ kind }}Cache><c:ptCount val="{{ values|length }}"/>
  {% for value in values %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>{% endfor %}
  </c:{{ kind }}Cache></c:{{ kind }}Ref>
{% endmacro %}
<c:chartSpace xmlns:c="{{ OOXML }}/drawingml/2006/chart" xmlns:a="{{ OOXML }}/drawingml/2006/main" xmlns:r="{{ RELATIONS }}">
<c:roundedCorners val="0"/>
<c:chart>
  <c:autoTitleDeleted val="1"/>
  <c:plotArea>
    <c:barChart>
      <c:barDir val="{{ 'bar' if bars else 'col' }}"/>
      <c:grouping val="{{ 'clustered' if bars else 'stacked' }}"/>
      <c:varyColors val="0"/>
      {% for name, (colour, values) in series.items() %}
      <c:ser>
        <c:idx val="{{ loop.index0 }}"/><c:order val="{{ loop.index0 }}"/>
        <c:tx>{{ cells("str", "BCDE"[loop.index0], 1, [name]) }}</c:tx>
        <c:spPr>{{ fill(colour) }}</c:spPr>
        <c:invertIfNegative val="0"/>
        <c:dLbls>{{ font(0) }}<c:showLegendKey val="0"/><c:showVal val="{{ bars|int }}"/><c:showCatName val="0"/>
          <c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/></c:dLbls>
        <c:cat>{{ cells("str", "A", 2, labels) }}</c:cat>
        <c:val>{{ cells("num", "BCDE"[loop.index0], 2, values) }}</c:val>
      </c:ser>
      {% endfor %}
      <c:gapWidth val="50"/><c:overlap val="100"/><c:axId val="1"/><c:axId val="2"/>
    </c:barChart>
    <c:catAx>
      <c:axId val="1"/><c:scaling><c:orientation val="{{ 'maxMin' if bars else 'minMax' }}"/></c:scaling>
      <c:delete val="0"/><c:axPos val="{{ 'l' if bars else 'b' }}"/>
      <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
      {{ rule() }}{{ font(-45 if not bars and labels|join|length > 65 else 0) }}
      <c:crossAx val="2"/><c:crosses val="autoZero"/><c:auto val="0"/><c:noMultiLvlLbl val="1"/>
    </c:catAx>
    <c:valAx>
      <c:axId val="2"/><c:scaling><c:orientation val="minMax"/><c:min val="0"/></c:scaling>
      <c:delete val="{{ bars|int }}"/><c:axPos val="{{ 'b' if bars else 'l' }}"/>
      {% if not bars %}<c:majorGridlines>{{ rule() }}</c:majorGridlines>{% endif %}
      <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/>
      <c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{{ font(0) }}
      <c:crossAx val="1"/><c:crosses val="autoZero"/><c:crossBetween val="between"/><c:majorUnit val="{{ unit }}"/>
    </c:valAx>
  </c:plotArea>
  {% if not bars %}<c:legend><c:legendPos val="b"/><c:overlay val="0"/>{{ font(0) }}</c:legend>{% endif %}
  <c:plotVisOnly val="1"/>
</c:chart>
<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
<c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData>
</c:chartSpace>
