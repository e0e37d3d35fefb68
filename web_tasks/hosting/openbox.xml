<?xml version="1.0" encoding="UTF-8"?>
<!-- The browser fills the screen. There is no menu and no key that starts a program. -->
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
  <theme><titleLayout>LC</titleLayout><keepBorder>no</keepBorder></theme>
  <keyboard/>
  <mouse>
    <context name="Client">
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
    <application role="browser"><decor>no</decor><maximized>yes</maximized></application>
    <!-- With no task bar, a pop-up that went behind the browser could not be found again. -->
    <application role="pop-up"><layer>above</layer></application>
  </applications>
</openbox_config>
