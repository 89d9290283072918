// Modules are chosen in a tab of our own, but a platform wants the answer from within its frame.

const isOurs = (message) => message.origin === location.origin && message.data?.kind;

if (document.getElementById("lti-open")) {
  addEventListener("message", (message) => {
    if (isOurs(message) !== "lti-answer") return;
    const form = Object.assign(document.createElement("form"), { method: "post", action: message.data.to });
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "JWT", value: message.data.answer }));
    message.source.postMessage({ kind: "lti-taken" }, location.origin);
    document.body.appendChild(form).submit();
  });
}

const answer = document.getElementById("lti-answer");
if (answer) {
  const unaided = setTimeout(() => answer.submit(), window.opener ? 2000 : 0);
  addEventListener("message", (message) => {
    if (isOurs(message) !== "lti-taken") return;
    clearTimeout(unaided);
    answer.querySelector("button").replaceWith("Done. You can close this tab.");
    window.close();
  });
  window.opener?.postMessage({ kind: "lti-answer", to: answer.action, answer: answer.JWT.value }, location.origin);
}

document.getElementById("lti-close")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
