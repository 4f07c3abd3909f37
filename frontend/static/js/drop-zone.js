// Takes files and whole folders, dropped or chosen.

const STRAY = /(^|\/)(\.|__MACOSX\/|@eaDir\/|thumbs\.db$|desktop\.ini$)/i;

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives a long folder in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

const withPath = (file) => ({ file, path: file.webkitRelativePath || file.name });

async function droppedFiles({ items }) {
  const found = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? filesIn(entry) : withPath(item.getAsFile());
    });
  return (await Promise.all(found)).flat();
}

/**
 * Call `onFiles([{file, path}])` for what is dropped anywhere on the page, or chosen with a file
 * input inside `zone`. A button with `data-opens="ID"` opens that input. Stray files are left out.
 */
export function dropZone(zone, onFiles) {
  const deliver = (files) =>
    onFiles(files.filter(({ path }) => !STRAY.test(path)).sort((a, b) => a.path.localeCompare(b.path)));

  for (const opener of zone.querySelectorAll("[data-opens]")) {
    opener.addEventListener("click", () => document.getElementById(opener.dataset.opens).click());
  }
  for (const input of zone.querySelectorAll("input[type=file]")) {
    input.addEventListener("change", () => {
      deliver([...input.files].map(withPath));
      input.value = "";
    });
  }
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("dragging"));
  document.addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("dragging");
    deliver(await droppedFiles(event.dataTransfer));
  });
}
