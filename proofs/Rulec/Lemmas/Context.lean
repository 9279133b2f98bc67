import Rulec.Lemmas.Items
import Rulec.Lemmas.Reduction

/-! What holds of a call between two stages, and why the facts of a lemma hold. -/

namespace Rulec

variable {rule : Rule} {ctx : Context} {values : Values} {P : Assignment → Prop} {list : String}

theorem ForNames.overlay {α} {inner outer : String → Option α} {element env p} (names : List String)
    (own : ForNames inner element p) (shared : ForNames outer env p) :
    ForNames (overlay names inner outer) (overlay names element env) p := by
  intro x; unfold Rulec.overlay; split
  · exact own x
  · exact shared x

def Context.scopes (ctx : Context) : Scopes := ⟨ctx.slots.scope, fun list => (ctx.lists list).slots.scope⟩

theorem Context.enter_scope (p : Pass) : (ctx.enter rule p.over).slots.scope = p.opening rule ctx.scopes := by
  funext x; simp only [enter, Pass.opening, Slots.scope, overlay]; split <;> rfl

theorem Context.scopes_extend {lists : String → Element} {element : Element} :
    (fun other => (extend lists [(list, element)] other).slots.scope)
      = extend (fun other => (lists other).slots.scope) [(list, element.slots.scope)] := by
  funext other; rw [extend_one, extend_one]; split <;> rfl

/-! ### Totals -/

structure Total.Relates (t : Total) (total : Value) (parts : List Value) : Prop where
  sum : total.number = (parts.map (Value.part t.counts)).sum
  nonneg : t.shares = true → ∀ part ∈ parts, 0 ≤ part.number

structure Total.Holds (t : Total) (rule : Rule) (values : Values) : Prop where
  own : t.part ∈ rule.perElement
  relates : t.Relates (values.env t.total) ((values.lists t.over).map (· t.part))

theorem Rule.elements_column {x} (own : x ∈ rule.perElement) :
    (rule.elements values list).map (· x) = (values.lists list).map (· x) := by
  simp [elements, overlay, own]

theorem Total.Holds.sum {t : Total} (holds : t.Holds rule values) :
    (values.env t.total).number
    = ((rule.elements values t.over).map fun element => (element t.part).part t.counts).sum := by
  rw [holds.relates.sum, ← Rule.elements_column holds.own, List.map_map]; rfl

variable [Strings]

/-- The variables of this element have the codes of its values, and satisfy its model. -/
def Element.Knows (known : Element) (element : Env) (σ : Assignment) : Prop :=
  known.model.Holds σ ∧ known.slots.Coded element σ

/-- The model of what runs once has the call's values. So it has with the hidden variables of any one element. -/
structure Context.Holds (ctx : Context) (values : Values) (P : Assignment → Prop) : Prop where
  state : State ctx.slots ctx.model values.env P
  hold : ∀ list, ∀ element ∈ values.lists list, (ctx.lists list).slots.Hold element
  each : ∀ list, ∀ element ∈ values.lists list, State ctx.slots ctx.model values.env ((ctx.lists list).Knows element)

/-- What an element's steps leave as it is. -/
def Context.Outer (ctx : Context) (env : Env) (σ : Assignment) : Prop := ctx.model.Holds σ ∧ ctx.slots.Coded env σ

theorem Context.Holds.enter (holds : ctx.Holds values P) {element} (mem : element ∈ rule.elements values list) :
    State (ctx.enter rule list).slots (ctx.enter rule list).model element (ctx.Outer values.env) := by
  obtain ⟨own, listed, rfl⟩ := List.mem_map.mp mem
  exact ⟨ForNames.overlay _ (holds.hold list own listed) holds.state.hold,
    ((holds.each list own listed).sat.reveal fun _ known => known.1.1).mono fun _ known =>
      ⟨⟨known.1, known.2.2⟩, ForNames.overlay _ known.2.1.2 known.2.2⟩⟩

/-- One list gets new elements. `keeps` carries anything that was known over to the new model. -/
theorem Context.Holds.replace {slots model env known elements} (holds : ctx.Holds values P)
    (keeps : ∀ Q, State ctx.slots ctx.model values.env Q → State slots model env Q)
    (new : ∀ element ∈ elements, known.slots.Hold element ∧ State slots model env (Element.Knows known element)) :
    Context.Holds { ctx with slots, model, lists := extend ctx.lists [(list, known)] }
      ⟨env, extend values.lists [(list, elements)]⟩ P := by
  refine ⟨keeps P holds.state, fun other => ?_, fun other => ?_⟩ <;> simp only [extend_one] <;> split
  · exact fun element mem => (new element mem).1
  · exact holds.hold other
  · exact fun element mem => (new element mem).2
  · exact fun element mem => keeps _ (holds.each other element mem)

/-! ### Lemmas -/

/-- The weighted parts have a value in each element, and the weighted totals are the sum of those values. -/
theorem Context.weigh_sound {inner weights parts totals} (ok : ctx.weigh inner list weights = .ok (parts, totals))
    (hold : ctx.slots.Hold values.env) (sums : ∀ t ∈ ctx.totals, t.Holds rule values) :
    ∃ value : Env → Rat, (∀ element σ, inner.Hold element → inner.Coded element σ → parts.eval σ = value element)
      ∧ ∀ σ, ctx.slots.Coded values.env σ → totals.eval σ = ((rule.elements values list).map value).sum := by
  induction weights generalizing parts totals with
  | nil =>
    cases ok
    exact ⟨fun _ => 0, by simp, fun _ _ => Form.eval_empty.trans
      (sum_closed (p := (0 = ·)) rfl (by grind) (List.forall_mem_map.mpr fun _ _ => rfl))⟩
  | cons entry rest ih =>
    rw [Context.weigh] at ok; unpack ok
    obtain ⟨t, found, ⟨total, part⟩, _, ok, rfl, rfl⟩ := ok
    obtain ⟨value, each, all⟩ := ih ok
    obtain ⟨-, rfl⟩ : t.step = entry.1 ∧ t.over = list := by simpa using List.find?_some found
    refine ⟨fun element => value element + entry.2 * (element t.part).part t.counts,
      fun element σ hold coded => ?_, fun σ coded => ?_⟩
    · rw [Form.eval_addScaled, each element σ hold coded, Slots.eval_part hold coded part]
    · rw [Form.eval_addScaled, all σ coded, Slots.eval_part hold coded total, sum_map_addScaled,
        ← (sums t (List.mem_of_find?_eq_some found)).sum]; rfl

theorem Context.checkLemmas_sound {lemmas facts} (ok : ctx.checkLemmas rule lemmas = .ok facts)
    (holds : ctx.Holds values P) (sums : ∀ t ∈ ctx.totals, t.Holds rule values) (σ : Assignment)
    (coded : ctx.slots.Coded values.env σ) : Facts.Hold facts σ := by
  induction lemmas generalizing facts with
  | nil => cases ok; exact Facts.hold_nil
  | cons first rest ih =>
    rw [Context.checkLemmas] at ok; unpack ok
    obtain ⟨-, ⟨parts, totals⟩, weighed, refutes, later, ok, rfl⟩ := ok
    obtain ⟨value, each, all⟩ := Context.weigh_sound weighed holds.state.hold sums
    refine Facts.hold_append.mpr ⟨Cmp.le_facts ?_, ih ok⟩
    rw [all σ coded, Form.eval_const]
    refine sum_closed (p := (· ≤ 0)) Rat.le_refl (by intro a b; clear ih each all; grind)
      (List.forall_mem_map.mpr fun element mem => ?_)
    have state := holds.enter mem
    obtain ⟨τ, model, -, coded⟩ := state.sat.witness
    rw [← each element τ state.hold coded]
    exact Rat.not_lt.mp fun positive => model.refuted refutes ⟨Box.holds_nil, Cmp.lt_facts (by simpa using positive)⟩

end Rulec
