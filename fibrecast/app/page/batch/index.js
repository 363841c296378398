// The views that take a table of any material.

import batch from "./batch.js";

export default { id: "files", label: "Files", views: [batch] };
