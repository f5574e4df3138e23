// The one script tag of a front end that signs in by token. docs/any-site.md shows its use.

import(new URL("embedded.js", document.currentScript.src));
