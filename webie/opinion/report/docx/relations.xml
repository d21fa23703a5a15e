<Relationships xmlns="{{ OOXML }}/package/2006/relationships">
  {% for kind, target in relations %}
  <Relationship Id="rId{{ loop.index }}" Type="{{ RELATIONS }}/{{ kind }}" Target="{{ target }}"{% if kind == "hyperlink" %} TargetMode="External"{% endif %}/>
  {% endfor %}
</Relationships>
