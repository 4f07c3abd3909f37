// A classic script in the head, so that the chosen theme applies before the first paint.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "system";

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme-switch")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const opposite = system === "dark" ? "light" : "dark";
    root.dataset.theme = root.dataset.theme === opposite ? "system" : opposite;
    localStorage.setItem("theme", root.dataset.theme);
  });
}
