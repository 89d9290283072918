// Every page works without this. It spares reloads, and widens the target for dropped files.

// The header keeps the server from taking the page's comments as read.
const fetchAgain = () => fetch(location.href, { headers: { "X-Background": "1" } }).catch(() => null);

async function followLivePage() {
  let shown = "";
  for (let pause = 300; document.querySelector("main[data-live]"); pause = Math.min(pause * 1.3, 3000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetchAgain();
    const html = response?.ok ? await response.text() : shown;
    if (html === shown) continue;
    shown = html;
    const page = new DOMParser().parseFromString(html, "text/html");
    const main = document.querySelector("main");
    const buttons = () => [...document.querySelectorAll("main button")];
    const focused = buttons().indexOf(document.activeElement);
    // A course gains its tabs when its first files are accepted.
    const [top, freshTop] = [document, page].map((each) => each.querySelector("header"));
    if (top.textContent !== freshTop.textContent) top.replaceWith(freshTop);
    main.replaceWith(page.querySelector("main"));
    buttons()[focused]?.focus();
    if (document.title !== page.title) {
      document.title = page.title;
      document.getElementById("announcer").textContent = document.querySelector("h1").textContent;
    }
  }
}

// A report may gain a line to look at or a hint. What the reader has opened stays open.
async function followReport() {
  const report = document.querySelector("#report[data-awaiting]");
  let shown = report?.textContent;
  for (let pause = 500; report && pause < 30000; pause *= 1.3) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetchAgain();
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("report");
    if (fresh && fresh.textContent !== shown) {
      shown = fresh.textContent;
      const before = report.querySelectorAll("details");
      fresh.querySelectorAll("details").forEach((each, index) => (each.open = Boolean(before[index]?.open)));
      report.replaceChildren(...fresh.childNodes);
      document.getElementById("announcer").textContent = "The report has more to say.";
    }
    if (!fresh?.hasAttribute("data-awaiting")) return;
  }
}

for (const zone of document.querySelectorAll(".drop")) {
  zone.addEventListener("dragover", (event) => event.preventDefault());
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.querySelector("input").files = event.dataTransfer.files;
  });
}

// A double click must not cost two attempts.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.sent) event.preventDefault();
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 2000);
});

// A roster is imported as it was previewed, so a changed choice needs a new preview.
for (const form of document.querySelectorAll("form:has(.choices)")) {
  form.addEventListener("input", () => document.getElementById("import")?.setAttribute("disabled", ""));
  form.addEventListener("change", () => form.submit());
}

followLivePage().then(followReport);
