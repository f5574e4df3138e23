// The one script tag of a front end that signs in by token. docs/clerk/deploying.md shows its use.

import(new URL("embedded.js", document.currentScript.src));
