<w:ftr xmlns:w="{{ OOXML }}/wordprocessingml/2006/main">
  <w:p><w:pPr><w:pStyle w:val="Centred"/></w:pPr><w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p>
</w:ftr>
