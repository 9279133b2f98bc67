import Rulec.Check.Model
import Rulec.Lemmas.Basic
import Rulec.Lemmas.Form
import Rulec.Lemmas.IntSet

/-! A call gives a value to each variable of the model, one declaration after another. -/

namespace Rulec

variable {σ : Assignment} {m m' : Model} {P Q : Assignment → Prop}

@[simp] theorem Box.holds_nil : Box.Holds [] σ := by simp [Box.Holds]

@[simp] theorem Box.holds_cons {entry} {box : Box} : Box.Holds (entry :: box) σ ↔ σ entry.1 ∈ entry.2 ∧ box.Holds σ :=
  List.forall_mem_cons

@[simp] theorem Box.holds_append {a b : Box} : Box.Holds (a ++ b) σ ↔ a.Holds σ ∧ b.Holds σ := List.forall_mem_append

theorem Variable.holds_plain {name domain} (h : σ name ∈ domain) : Variable.Holds { name, domain } σ :=
  ⟨h, nofun, by simp, nofun, nofun, nofun⟩

theorem Variable.holds_choice {name domain} {choice : List Alternative} (h : σ name ∈ domain)
    (one : ∃ a ∈ choice, a.Holds σ) :
    Variable.Holds { name, domain, choice := some choice.toArray } σ :=
  ⟨h, by simpa using one, by simp, nofun, nofun, nofun⟩

theorem Model.Holds.find (h : m.Holds σ) {x v} (found : m.find x = .ok v) : v.name = x ∧ v.Holds σ := by
  rw [Model.find, need_ok] at found
  exact ⟨by simpa using List.find?_some found, h.1 v (List.mem_of_find?_eq_some found)⟩

/-- The model's variables have values that satisfy it and `P`, whatever is later given to new variables. -/
def Model.Sat (m : Model) (P : Assignment → Prop) : Prop :=
  ∃ values : Assignment, ∀ σ : Assignment, (∀ x ∈ m.names, σ x = values x) → m.Holds σ ∧ P σ

namespace Model.Sat

theorem empty : Model.Sat {} fun _ => True := ⟨fun _ => 0, by simp [Model.Holds]⟩

theorem witness : m.Sat P → ∃ σ, m.Holds σ ∧ P σ
  | ⟨values, h⟩ => ⟨values, h values fun _ _ => rfl⟩

theorem learn (h : m.Sat P) (f : ∀ σ, m.Holds σ → P σ → Q σ) : m.Sat Q :=
  h.imp fun _ h σ same => ⟨(h σ same).1, f σ (h σ same).1 (h σ same).2⟩

theorem mono (h : m.Sat P) (f : ∀ σ, P σ → Q σ) : m.Sat Q := h.learn fun σ _ => f σ

theorem assume (h : m.Sat P) {facts} (f : ∀ σ, P σ → Facts.Hold facts σ) : (m.assume facts).Sat P :=
  h.imp fun _ h σ same =>
    have ⟨holds, p⟩ := h σ same
    ⟨⟨holds.1, Facts.hold_append.mpr ⟨holds.2, f σ p⟩⟩, p⟩

theorem declareAll {ι} {items : List ι} {var : ι → Variable} (h : m.Sat P) (ok : m.declare (items.map var) = .ok m')
    (value : ι → Int) (f : ∀ i ∈ items, ∀ σ, P σ → σ (var i).name = value i → (var i).Holds σ) :
    m'.Sat fun σ => P σ ∧ ∀ i ∈ items, σ (var i).name = value i := by
  induction items generalizing m P with
  | nil => cases ok; exact h.mono (by simp)
  | cons i rest ih =>
    rw [List.map_cons, Model.declare] at ok; unpack ok
    obtain ⟨fresh, -, ok⟩ := ok
    obtain ⟨values, h⟩ := h
    have step : Model.Sat { m with variables := var i :: m.variables } fun σ => P σ ∧ σ (var i).name = value i := by
      refine ⟨fun x => if x = (var i).name then value i else values x, fun σ same => ?_⟩
      have ⟨new, old⟩ := List.forall_mem_cons.mp same
      have new : σ (var i).name = value i := by simpa using new
      have ⟨holds, p⟩ := h σ fun x hx => (old x hx).trans (if_neg fun (e : x = (var i).name) => fresh (e ▸ hx))
      exact ⟨⟨List.forall_mem_cons.mpr ⟨f i (by simp) σ p new, holds.1⟩, holds.2⟩, p, new⟩
    exact (ih step ok fun j hj σ p => f j (by simp [hj]) σ p.1).mono fun σ p =>
      ⟨p.1.1, List.forall_mem_cons.mpr ⟨p.1.2, p.2⟩⟩

theorem declare {v} (h : m.Sat P) (ok : m.declare [v] = .ok m') (n : Int) (f : ∀ σ, P σ → σ v.name = n → v.Holds σ) :
    m'.Sat fun σ => P σ ∧ σ v.name = n :=
  (h.declareAll (items := [()]) (var := fun _ => v) ok (fun _ => n) fun _ _ => f).mono fun _ p =>
    ⟨p.1, p.2 () (by simp)⟩

end Model.Sat

/-! ### The variables of elements go out of scope, and come back -/

variable {inner : Model}

theorem Model.Holds.hide (h : m.Holds σ) : (m.hide inner).Holds σ :=
  ⟨h.1, Facts.hold_append.mpr ⟨h.2, fun _ mem => by simp [List.eq_of_mem_replicate mem]⟩⟩

theorem Model.mem_hide {x} : x ∈ (m.hide inner).names ↔ x ∈ m.names ∨ x ∈ inner.names := by
  have : (m.hide inner).names = m.names ++ inner.names.filter (· ∉ m.names) := (List.append_assoc ..).symm
  by_cases x ∈ m.names <;> simp [*]

theorem Model.Sat.hide (h : m.Sat P) : (m.hide inner).Sat P :=
  h.imp fun _ h σ same => (h σ fun x mem => same x (mem_hide.mpr (.inl mem))).imp_left (·.hide)

/-- The hidden variables keep the values that some element gives them. -/
theorem Model.Sat.leave {source : Model} (h : source.Sat P) (names : inner.names = source.names)
    (outer : ∀ σ, P σ → m.Holds σ) : (m.hide inner).Sat fun σ => source.Holds σ ∧ P σ :=
  h.imp fun _ h σ same =>
    have known := h σ fun x mem => same x (mem_hide.mpr (.inr (names ▸ mem)))
    ⟨(outer σ known.2).hide, known⟩

theorem Model.Sat.reveal (h : m.Sat P) (kept : ∀ σ, P σ → inner.Holds σ) :
    (m.reveal inner).Sat fun σ => m.Holds σ ∧ P σ := by
  refine h.imp fun _ h σ same => ?_
  have known := h σ fun x mem => same x (by
    simp only [Model.names, Model.reveal, List.map_append, List.append_assoc] at mem ⊢
    exact List.mem_append_right _ mem)
  have kept := kept σ known.2
  refine ⟨⟨List.forall_mem_append.mpr ⟨fun v mem => kept.1 v (List.mem_filter.mp mem).1, known.1.1⟩,
    List.forall_mem_map.mpr fun (fact, i) mem => ?_⟩, known⟩
  dsimp only
  split
  · rw [List.getElem?_toArray]
    cases found : inner.givens[i]? with
    | none => simp
    | some other => exact kept.2 other (List.mem_of_getElem? found)
  · exact known.1.2 fact (List.fst_mem_of_mem_zipIdx mem)

end Rulec
