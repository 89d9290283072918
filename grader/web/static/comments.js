// Choosing a line by mouse or keys, and sending a comment without leaving the page.
// Without this, a line's number is typed into the form under its file.

(() => {
  const say = (words) => (document.getElementById("announcer").textContent = words);
  const linesOf = (listing) => [...listing.querySelectorAll(":scope > [data-line]")];
  const chosenIn = (listing) => listing.querySelector(":scope > .chosen");
  document.documentElement.classList.add("has-script");

  function choose(line) {
    document.querySelector(".source > .chosen")?.classList.remove("chosen");
    line.classList.add("chosen");
  }

  // Each file has one form, which moves to where it is wanted.
  function compose(after, cell, line) {
    const composer = after.closest("figure").querySelector(".composer");
    while (after.nextElementSibling?.matches(".thread")) after = after.nextElementSibling;
    after.after(composer);
    composer.open = true;
    const fields = composer.querySelector("form").elements;
    if (fields.cell) fields.cell.value = cell;
    fields.line.value = line;
    fields.text.focus();
  }

  function composeOn(line) {
    choose(line);
    compose(line, line.parentElement.dataset.choosable, line.dataset.line);
  }

  document.addEventListener("click", ({ target, offsetX }) => {
    if (target.matches("button[data-cell]")) {
      compose(target.parentElement.nextElementSibling ?? target.parentElement, target.dataset.cell, "");
    } else if (target.matches("[data-choosable] > [data-line]")) {
      if (offsetX <= parseFloat(getComputedStyle(target).paddingLeft)) composeOn(target);
    }
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const composer = target.closest(".composer");
    if (composer && key === "Escape") {
      const figure = composer.closest("figure");
      composer.open = false;
      (composer.closest(".source") ?? composer.querySelector("summary")).focus({ preventScroll: true });
      if (composer.closest(".source")) figure.append(composer);
    }
    if (!target.matches("[data-choosable]") || event.ctrlKey || event.metaKey || event.altKey) return;
    const lines = linesOf(target);
    const at = lines.indexOf(chosenIn(target));
    const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 20, PageUp: at - 20, Home: 0, End: Infinity, Enter: at };
    const line = lines[Math.max(0, Math.min(moves[key], lines.length - 1))];
    if (!line) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (key === "Enter") return composeOn(line);
    choose(line);
    line.scrollIntoView({ block: "nearest", inline: "start" });
    say(`Line ${line.dataset.line}: ${line.textContent}`);
  }, true);

  // Takes the comments from a fresh copy of the page. What is being typed elsewhere stays.
  function refresh(page, sent) {
    for (const part of document.querySelectorAll("[data-refreshed]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh) continue;
      for (const box of part.querySelectorAll("textarea")) {
        if (box.form === sent || box.value === box.defaultValue) continue;
        const draft = box.closest("[id]");
        const seen = page.querySelector("[name=seen]");
        if (seen) box.form.elements.seen.value = seen.value;
        fresh.querySelector(`#${draft.id}`)?.replaceWith(draft);
      }
      part.replaceChildren(...fresh.childNodes);
    }
    document.getElementById("news")?.replaceWith(page.getElementById("news"));
  }

  async function send(form) {
    const body = new URLSearchParams(new FormData(form));
    body.delete("aside");
    const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
    if (!response) return "The server did not answer, so this may not be saved. Try again.";
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) return page.querySelector("[role=alert]")?.textContent ?? "That did not work.";
    if (!page.getElementById("talk")) return "This is not saved. Sign in again in another tab, and copy your text there.";
    const listing = form.closest(".source")?.id;
    const line = form.elements.line?.value;
    const part = form.closest("[data-refreshed]").id;
    refresh(page, form);
    const chosen = listing && line && document.querySelector(`#${listing} > [data-line="${Number(line)}"]`);
    if (chosen) choose(chosen);
    const near = document.getElementById(listing) ?? document.querySelector(`#${part} :is(#comments, .composer summary)`);
    near?.focus({ preventScroll: true });
    say("Done.");
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches("[data-stays]") || event.defaultPrevented) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    form.querySelector("[role=alert]")?.remove();
    const problem = await send(form);
    form.ariaBusy = null;
    if (!problem) return;
    const note = Object.assign(document.createElement("p"), { className: "notice bad", textContent: problem });
    note.setAttribute("role", "alert");
    form.append(note);
  });
})();
