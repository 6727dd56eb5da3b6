// Debian's Firefox, driven through WebDriver BiDi. FIREFOX names another.
import playwright from "playwright-core";

const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";

/** It resolves no name, so it reaches only the server that a test gives it by address. The rest keep it from trying. */
const OFFLINE = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "browser.region.update.enabled": false,
  "browser.region.network.url": "",
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "datareporting.usage.uploadEnabled": false,
};

/** It keeps its files in the sandbox, and saves downloads there. */
export function launchFirefox(box) {
  return playwright._bidiFirefox.launch({
    executablePath,
    // The variable lets it take the preference for remote settings, and makes any other connection fatal.
    env: { PATH: process.env.PATH, HOME: box.folder, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
    firefoxUserPrefs: {
      ...OFFLINE,
      "browser.download.folderList": 2,
      "browser.download.dir": box.folder,
      "browser.download.alwaysOpenPanel": false,
    },
  });
}
