<?xml version="1.0" encoding="UTF-8"?>
<!-- The rules that `vgt check` has compiled in. This copy is for reading and adapting. -->
<rules version="1">
  <rule name="hash" class="low" role="hash"/>
  <rule name="hash" class="low" function="std::hash::operator()"/>
  <rule name="hash" class="low" function="*Hash::operator()"/>
  <rule name="hash" class="low" function="*Hasher::operator()"/>
  <rule name="hash" class="low" function="*_hash::operator()"/>
  <rule name="hash" class="low" function="hash_value"/>
  <rule name="hash" class="low" function="*core::hash::Hash>::hash*"/>
  <rule name="hash" class="low" function="*&lt;impl core::hash::Hash for *>::hash*"/>
  <rule name="hash" class="low" function="*core::hash::Hasher>::*"/>

  <rule name="equality" class="low" role="equality"/>
  <rule name="equality" class="low" function="operator=="/>
  <rule name="equality" class="low" function="operator!="/>
  <rule name="equality" class="low" function="std::equal_to::operator()"/>
  <rule name="equality" class="low" function="*Equal::operator()"/>
  <rule name="equality" class="low" function="* as core::cmp::PartialEq*>::eq"/>
  <rule name="equality" class="low" function="* as core::cmp::PartialEq*>::ne"/>

  <rule name="comparison" class="low" role="comparator"/>
  <rule name="comparison" class="low" function="operator&lt;"/>
  <rule name="comparison" class="low" function="operator&lt;="/>
  <rule name="comparison" class="low" function="operator>"/>
  <rule name="comparison" class="low" function="operator>="/>
  <rule name="comparison" class="low" function="operator&lt;=>"/>
  <rule name="comparison" class="low" function="std::less::operator()"/>
  <rule name="comparison" class="low" function="std::greater::operator()"/>
  <rule name="comparison" class="low" function="*Less::operator()"/>
  <rule name="comparison" class="low" function="* as core::cmp::Ord>::cmp"/>
  <rule name="comparison" class="low" function="* as core::cmp::PartialOrd*>::partial_cmp"/>
  <rule name="comparison" class="low" function="* as core::cmp::PartialOrd*>::l?"/>
  <rule name="comparison" class="low" function="* as core::cmp::PartialOrd*>::g?"/>

  <!-- One allocation or lock in a handler is enough for a deadlock. -->
  <rule name="signal-handler" deny="allocs locks" count="once" role="signal-handler"/>
</rules>
