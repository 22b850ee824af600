import { searchWeb } from '@groundwork/context-enricher/contract';
import type { Input, Output } from '@groundwork/contracts';
import { type CallContext, Handles } from '@groundwork/host';
import { Controller, Inject } from '@nestjs/common';
import { toCallRequest } from '../external/call-request';
import { WebSearch } from './web-search';

@Controller()
export class WebController {
  constructor(@Inject(WebSearch) private readonly web: WebSearch) {}

  @Handles(searchWeb)
  search(search: Input<typeof searchWeb>, context: CallContext): Promise<Output<typeof searchWeb>> {
    return this.web.search(search, toCallRequest(context));
  }
}
