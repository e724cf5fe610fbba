<?xml version="1.0"?>
<!-- No menu, launcher or second workspace, and no way to hide a window. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>Clearlooks</name>
    <titleLayout>LC</titleLayout>
    <animateIconify>no</animateIconify>
  </theme>
  <desktops><number>1</number></desktops>
  <placement><center>yes</center></placement>
  <resize><popupShow>Never</popupShow></resize>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
    </context>
    <context name="Close">
      <mousebind button="Left" action="Click"><action name="Close"/></mousebind>
    </context>
  </mouse>
  <applications>
    <application type="normal"><maximized>yes</maximized></application>
    <application role="GtkFileChooserDialog"><focus>no</focus></application>
  </applications>
</openbox_config>
