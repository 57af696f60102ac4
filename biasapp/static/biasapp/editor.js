// Adds an empty view to the specification editor, as Django's formsets expect one.

document.getElementById("add-view").addEventListener("click", () => {
  const views = document.getElementById("views");
  const total = document.getElementById("id_views-TOTAL_FORMS");
  const fields = document.getElementById("empty-view").innerHTML;
  views.insertAdjacentHTML("beforeend", fields.replaceAll("__prefix__", views.children.length));
  total.value = views.children.length;
  views.lastElementChild.querySelector("input").focus();
});
