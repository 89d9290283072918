// Keys for the rubric, and adding an item without leaving the page. The form works without this.

(() => {
  const panel = () => document.getElementById("panel");
  const form = () => panel().querySelector("form");
  const boxes = () => [...panel().querySelectorAll("[name=items]")];
  const say = (words) => (document.getElementById("announcer").textContent = words);
  let hasNewTicks = Boolean(panel().querySelector("[role=alert]"));
  let claimedAt = 0;

  function showSum() {
    const sum = boxes().reduce((total, box) => total + (box.checked ? Number(box.dataset.percent) : 0), 0);
    const signed = `${sum > 0 ? "+" : ""}${Number(sum.toFixed(6))}`.replace("-", "−");
    document.getElementById("sum").textContent = `Ticked: ${signed}%`;
  }

  // While the marker is at work here, "Next unmarked" hands this submission to nobody else.
  function keepClaim() {
    if (!panel().dataset.claim || Date.now() - claimedAt < 5 * 60_000) return;
    claimedAt = Date.now();
    const body = new URLSearchParams({ csrf: form().elements.csrf.value });
    fetch(panel().dataset.claim, { method: "POST", body }).catch(() => (claimedAt = 0));
  }

  async function addItem(button) {
    const body = new URLSearchParams(new FormData(form(), button));
    panel().inert = true;
    const response = await fetch(form().action, { method: "POST", body }).catch(() => null);
    const fresh = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html").getElementById("panel");
    panel().inert = false;
    if (!fresh) return form().requestSubmit(button);
    panel().replaceWith(fresh);
    hasNewTicks = true;
    showSum();
    (response.ok ? boxes().at(-1) : form().elements.text).focus();
  }

  document.addEventListener("click", (event) => {
    keepClaim();
    if (!event.target.matches("#panel [value=add]")) return;
    event.preventDefault();
    if (form().reportValidity()) addItem(event.target);
  });

  document.addEventListener("change", ({ target }) => {
    if (!boxes().includes(target)) return;
    hasNewTicks = true;
    showSum();
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    keepClaim();
    if (key === "Enter" && target.matches("#new-item input")) {
      event.preventDefault();
      return panel().querySelector("[value=add]").click();
    }
    const isTyping = target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
    // A key that is held down would otherwise save one submission after another, unread.
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey || panel().inert) return;
    const control = [...panel().querySelectorAll("[aria-keyshortcuts]")].find(
      (each) => each.getAttribute("aria-keyshortcuts") === key.toLowerCase(),
    );
    if (!control) return;
    event.preventDefault();
    control.click();
    if (control.labels.length) say(`${control.checked ? "Ticked" : "Unticked"}: ${control.labels[0].querySelector("span").textContent}`);
  });

  document.addEventListener("submit", ({ target }) => {
    if (target === form()) hasNewTicks = false;
  });

  addEventListener("beforeunload", (event) => {
    const comments = [...document.querySelectorAll("textarea")].filter((box) => box.form !== form());
    if (hasNewTicks || comments.some((box) => box.value !== box.defaultValue)) event.preventDefault();
  });

  document.body.classList.add("has-keys");
  addEventListener("pageshow", () => setTimeout(showSum)); // Back restores the ticks after this has run.
  showSum();
  keepClaim();
})();
