// Becomes the page that the playground sends. A page given as `srcdoc` would inherit the ban on inline scripts.
// Only a sandboxed frame does so, or another site could frame this one and run its own code beside the user's work.
addEventListener("message", ({ source, data }) => {
  if (source !== parent || window.origin !== "null") return;
  document.open();
  document.write(data);
  document.close();
});
