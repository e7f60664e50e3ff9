<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fovea-workspace">
    <comment>Fovea workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="fovea"/>
    <glob pattern="*.fovea"/>
    <magic priority="60">
      <match type="string" offset="1:16" value="&quot;fovea_workspace&quot;"/>
    </magic>
  </mime-type>
</mime-info>
